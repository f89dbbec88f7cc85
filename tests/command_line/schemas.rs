//! The JSON Schemas, against what the program really writes.

use clap::ValueEnum;
use dialeq::schema::Shape;
use serde_json::{Value, json};

use crate::support::desk::{Desk, files_in, in_repository};

const CALLS: [&str; 33] = [
    "compare do.dgp do-undo.dgp",
    "compare do.dgp faire.dgp",
    "compare do.dgp do-disguised.dgp --match-names",
    "compare choose-late.dgp choose-early.dgp -e bisimulation,weak-bisimulation",
    "compare do.dgp do-sign.dgp -e similar-length --partition any --engine smt",
    "compare settle.dgp stall-settle.dgp -e similar-length --partition 0,1.5,... --all",
    "compare board.dgp board-toggle.dgp -D TOPICS=10 -e bisimulation --observe stores",
    "compare board.dgp board-toggle.dgp --max-states 20 --engine explicit --no-symmetry",
    "refines shop.aut shop-standard.mmd --hide log --as-is -p completed-trace,weak-failures,simulation --all",
    "compare board.dgp board-toggle.dgp -D TOPICS=40",
    "check board.dgp -D TOPICS=70",
    "refines tender.dgp tender.dgp --ignore-end",
    "novelty do-undo.dgp --against do.dgp typo.dgp choose-late.dgp",
    "novelty do.dgp --against do-disguised.dgp",
    "classify do.dgp faire.dgp do-undo.dgp",
    "conform wary.dgs lib:continuous-update",
    "conform wary.dgs lib:continuous-update --enforced",
    "conform careful.dgs lib:continuous-update",
    "replay offer.dgp second-offer.txt",
    "replay lib:fipa-request requests.acl",
    "replay lib:mcp-2025-11-25 mcp-client.log",
    "find offer.dgp 'money in store(buyer)'",
    "find offer.dgp false --engine smt",
    "find tender.dgp false --engine explicit --max-states 2",
    "check settle-stuck.dgp shop.aut wary.dgs tender.dgp",
    "interoperate order.dgp --in-flight 0",
    "interoperate order.dgp",
    "interoperate order.dgp --max-states 2 --engine explicit",
    "test order.dgp --role seller --log fault.txt -- echo nonsense",
    "library",
    "verify do.dgp",
    "chain",
    "chain --max-states 2",
];

fn stored(name: &str) -> Value {
    let text = std::fs::read_to_string(in_repository(&format!("schemas/{name}.schema.json")));
    serde_json::from_str(&text.unwrap()).unwrap()
}

fn validator(name: &str) -> impl Fn(&Value) -> Result<(), String> + use<> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", stored(name)).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).map_err(|fault| format!("{fault:#}"))
}

#[test]
fn the_stored_schemas_are_fresh() {
    let desk = Desk::new();
    assert_eq!(files_in("schemas").len(), Shape::value_variants().len());
    for shape in Shape::value_variants() {
        let name = shape.to_possible_value().unwrap().get_name().to_owned();
        let printed: Value =
            serde_json::from_str(&desk.run(&format!("schema {name}")).out).unwrap();
        assert!(
            printed == stored(&name),
            "run `dialeq schema {name} > schemas/{name}.schema.json`"
        );
    }
}

#[test]
fn every_result_and_fresh_certificate_fits_its_schema() {
    let (desk, certificate, verified) =
        (Desk::new(), validator("certificate"), validator("verify"));
    let mut certificates = 0;
    for words in CALLS {
        let command = words.split(' ').next().unwrap();
        let certifies =
            ["compare", "refines", "novelty", "conform", "interoperate"].contains(&command);
        let options = if certifies { "--json --certificate proof.json" } else { "--json" };
        let ran = desk.run(&words.replacen(command, &format!("{command} {options}"), 1));
        let result =
            serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{words}\n{}", ran.err));
        assert_eq!(validator(command)(&result), Ok(()), "{words}");
        if desk.path("proof.json").exists() {
            assert_eq!(
                certificate(&serde_json::from_str(&desk.read("proof.json")).unwrap()),
                Ok(()),
                "{words}"
            );
            assert_eq!(verified(&desk.json("verify proof.json")), Ok(()), "{words}");
            std::fs::remove_file(desk.path("proof.json")).unwrap();
            certificates += 1;
        }
    }
    assert!(certificates >= 14, "{certificates}");
}

#[test]
fn stored_certificates_fit_the_schema() {
    let fits = validator("certificate");
    let folders = ["certificates", "conformance", "novelty", "symmetry"]
        .map(|it| format!("tests/{it}/format-1"));
    for path in folders.iter().flat_map(|folder| files_in(folder)) {
        assert_eq!(
            fits(&serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap()),
            Ok(()),
            "{path:?}"
        );
    }
}

#[test]
fn a_schema_refuses_what_is_never_written() {
    let (result, fits) =
        (Desk::new().json("compare do.dgp do-undo.dgp -e bisimulation"), validator("compare"));
    for (place, value) in [
        ("/verdict", json!("same")),
        ("/results/0/notion", json!("bisim")),
        ("/results/0/observe", json!(["everything"])),
        ("/results/0/witness/side", json!(0)),
        ("/results/0/witness/gap", json!({ "kind": "no-outcome" })),
        ("/inputs", json!([])),
    ] {
        let mut forged = result.clone();
        *forged.pointer_mut(place).unwrap() = value;
        assert!(fits(&forged).is_err(), "{place}");
    }
}
