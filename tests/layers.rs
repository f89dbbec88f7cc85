//! Each folder of `src/` imports only from those before it, and the checker cannot reach an engine.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use walkdir::WalkDir;

const LAYERS: [&str; 7] =
    ["base", "model", "certificate", "engine", "analysis", "runtime", "report"];

/// A folder of `src/`, and a module in it.
type Place = (String, String);

/// The modules that `code` names from the crate's root, where `depth` times `super` is that root.
/// A group or a glob gives an empty name, which no layer has.
fn places_named(code: &str, depth: usize) -> Vec<Place> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
    let word = |text: &str| text.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut places = Vec::from_iter(code.contains("z3::").then(|| ("engine".into(), "smt".into())));
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            let layer: String = word(path);
            let module = word(path[layer.len()..].trim_start_matches(':'));
            places.push((layer, module));
        }
    }
    places
}

/// What each module imports, apart from in its tests.
fn imports() -> BTreeMap<Place, BTreeSet<Place>> {
    let (source, mut imports) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::new());
    for entry in LAYERS.iter().flat_map(|layer| WalkDir::new(source.join(layer))) {
        let path = entry.unwrap().into_path();
        let module = path.strip_prefix(&source).unwrap().with_extension("");
        let parts = module.iter().map(|part| part.to_str().unwrap()).collect_vec();
        if path.extension().is_some_and(|it| it == "rs") && !parts.contains(&"tests") {
            let depth = parts.iter().filter(|&&part| part != "mod").count();
            let named = places_named(&std::fs::read_to_string(&path).unwrap(), depth);
            let own: &mut BTreeSet<_> =
                imports.entry((parts[0].into(), parts[1].into())).or_default();
            own.extend(named);
        }
    }
    imports
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let rank = |layer: &str| LAYERS.iter().position(|it| *it == layer).unwrap_or(usize::MAX);
    for (module, named) in imports() {
        for place in named {
            assert!(rank(&place.0) <= rank(&module.0), "{module:?} imports {place:?}");
        }
    }
}

#[test]
fn no_two_modules_import_each_other_in_a_cycle() {
    let (imports, mut graph) = (imports(), petgraph::Graph::<&Place, ()>::new());
    let nodes: BTreeMap<_, _> =
        imports.keys().map(|module| (module, graph.add_node(module))).collect();
    for (module, named) in &imports {
        let others = named.iter().filter(|&place| place != module).filter_map(|it| nodes.get(it));
        others.for_each(|&other| _ = graph.add_edge(nodes[module], other, ()));
    }
    for component in petgraph::algo::tarjan_scc(&graph) {
        assert_eq!(component.len(), 1, "{:?}", component.iter().map(|&it| graph[it]).collect_vec());
    }
}

#[test]
fn only_symbolic_evidence_rests_on_the_compiler() {
    let is_compiled =
        |place: &Place| place.0 == "model" && ["compile", "boolean"].contains(&&*place.1);
    for (module, named) in imports() {
        let is_reference = LAYERS[..2].contains(&&*module.0) && !is_compiled(&module);
        assert!(!is_reference || !named.iter().any(is_compiled), "{module:?}");
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/certificate/verify");
    let files = WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let files = files.filter(|path| {
        places_named(&std::fs::read_to_string(path).unwrap(), 3).iter().any(is_compiled)
    });
    let names =
        files.map(|path| path.file_stem().unwrap().display().to_string()).sorted().join(" ");
    assert_eq!(names, "case conformance inclusion interoperation invariant outcome_sets relation");
}

#[test]
fn an_import_is_noticed_however_it_is_written() {
    let named = |code, depth| {
        places_named(code, depth).iter().map(|it| format!("{}/{}", it.0, it.1)).join(" ")
    };
    assert_eq!(named("use crate::engine::explore::explore;", 1), "engine/explore");
    assert_eq!(named("super::super::model::compile::f(super::x)", 2), "model/compile");
    assert_eq!(named("use crate::{engine, base};\nuse z3::Solver;", 1), "engine/smt /");
}
