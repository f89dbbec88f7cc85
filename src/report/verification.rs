//! The report of `dialeq verify` on one certificate.

use super::page::{Bad, Dim, Good, Page, Text, Unsure};
use crate::certificate::evidence::{
    Certificate, ConformanceCertificate, Document, InteroperationCertificate, Likeness,
    NoveltyCertificate, Standing, Stored, library_digest,
};
use crate::certificate::verify::{
    AnyVerification, CheckedEntry, CheckedLevel, CheckedQueues, Validity, Verification, Verified,
    built_in_library,
};
use crate::model::dialogue::Terms;
use crate::model::formats::Format;
use crate::model::notion::Notion;

fn word(validity: Validity) -> Text {
    match validity {
        Validity::Valid => Text("valid".to_owned(), Good),
        Validity::PartlyChecked => Text("partly checked".to_owned(), Unsure),
        Validity::Invalid => Text("invalid".to_owned(), Bad),
    }
}

/// What a certificate is about, and what became of each of its claims.
pub fn verified(
    stored: &Stored,
    Verified { file, verification, notes, migration, .. }: &Verified,
) -> Page {
    use AnyVerification as Found;
    let mut page = match (stored, verification) {
        (Stored::Comparison(stored), Found::Comparison(found)) => {
            self::verification(file, stored, found)
        }
        (Stored::Conformance(stored), Found::Conformance(found)) => {
            conformance_verification(file, stored, found)
        }
        (Stored::Novelty(stored), Found::Novelty(found)) => {
            novelty_verification(file, stored, found)
        }
        (Stored::Interoperation(stored), Found::Interoperation(found)) => {
            interoperation_verification(file, stored, found)
        }
        _ => Page::default(),
    };
    for note in notes.iter().chain(migration) {
        page.gap();
        page.line(format!("  Note: {note}."));
    }
    page
}

/// The same for a certificate about two inputs.
pub fn verification(file: &str, certificate: &Certificate, verification: &Verification) -> Page {
    let mut page = heading(file, verification);
    if verification.reason.is_some() {
        return page;
    }
    page.table(2, subject(certificate));
    let mut rows = Vec::new();
    let mut details = Vec::new();
    for claim in &verification.claims {
        let cut = claim.cut.map(|cut| format!(" at the cut {cut}")).unwrap_or_default();
        let mut row = vec![
            claim.notion.to_string().into(),
            format!("{}{}", claim.observe, if claim.paired { ", locutions paired" } else { "" })
                .into(),
            match certificate.options.one_way {
                true => super::comparison::one_way(claim.verdict).into(),
                false => format!("{}{cut}", claim.verdict).into(),
            },
            word(claim.validity),
        ];
        match &claim.remarks[..] {
            [remark] => row.push(Text(remark.clone(), Dim)),
            _ => details.push(claim),
        }
        rows.push(row);
    }
    page.gap();
    page.table(2, rows);
    for claim in details {
        page.gap();
        page.line(format!("  {}, {}:", claim.notion, claim.observe));
        page.table(4, claim.remarks.iter().map(|remark| vec![remark.as_str().into()]).collect());
    }
    page
}

/// The inputs and every option, since a claim is true only of those.
fn subject(certificate: &Certificate) -> Vec<Vec<Text>> {
    let mut rows: Vec<_> = certificate.inputs.iter().map(described).collect();
    let options = &certificate.options;
    let mut words = Vec::new();
    if certificate.claims.iter().any(|claim| claim.notion == Notion::SimilarLength) {
        words.push(format!("--partition {}", String::from(options.partition.clone())));
    }
    words.extend(options.rename.pairs().map(|(old, new)| format!("--rename {old}={new}")));
    words.extend(options.hide.iter().map(|name| format!("--hide {name}")));
    words.extend(options.as_is.then(|| "--as-is".to_owned()));
    words.extend(options.ignore_end.then(|| "--ignore-end".to_owned()));
    if !words.is_empty() {
        rows.push(vec![format!("with {}", words.join(" ")).into()]);
    }
    rows
}

fn described(input: &Document) -> Vec<Text> {
    let mut words = vec![format!("sha256 {}", input.sha256)];
    words.extend(input.reading().options());
    if Format::of(input.name.as_ref()).unwrap_or(Format::Protocol) != input.format {
        words.push(format!("read as {:?}", input.format));
    }
    words.extend(
        input.bases.iter().map(|it| format!("extending {} (sha256 {})", it.name, it.sha256)),
    );
    vec![input.name.as_str().into(), words.join(" ").into()]
}

fn heading<T>(file: &str, verification: &Verification<T>) -> Page {
    let mut page = Page::default();
    let Text(validity, style) = word(verification.validity);
    page.line(Text(format!("{file}: {validity}"), style));
    page.table(2, verification.reason.iter().map(|reason| vec![reason.into()]).collect());
    page
}

/// The same for a certificate about a strategy.
pub fn conformance_verification(
    file: &str,
    certificate: &ConformanceCertificate,
    verification: &Verification<CheckedLevel>,
) -> Page {
    let mut page = heading(file, verification);
    if verification.reason.is_some() {
        return page;
    }
    let terms = &certificate.options;
    let mut rows: Vec<_> = certificate.inputs.iter().map(described).collect();
    if *terms != Terms::default() {
        let enforced = if terms.enforced { " --enforced" } else { "" };
        rows.push(vec![format!("with{enforced} --not-understood {}", terms.not_understood).into()]);
    }
    page.table(2, rows);
    page.gap();
    let claims = verification.claims.iter().map(|claim| {
        let (level, verdict) = (claim.notion.to_string(), claim.verdict.to_string());
        vec![level.into(), verdict.into(), word(claim.validity), Text(claim.remarks.concat(), Dim)]
    });
    page.table(2, claims.collect());
    page
}

fn interoperation_verification(
    file: &str,
    certificate: &InteroperationCertificate,
    verification: &Verification<CheckedQueues>,
) -> Page {
    let mut page = heading(file, verification);
    if verification.reason.is_some() {
        return page;
    }
    let inputs = certificate.inputs.iter().enumerate().map(|(at, input)| {
        let agents =
            Vec::from_iter(certificate.with.iter().filter(|it| *it.1 == at).map(|it| &it.0[..]));
        let whose = match &agents[..] {
            _ if at == 0 && certificate.with.is_empty() => "every agent".to_owned(),
            _ if at == 0 => "any other agent".to_owned(),
            [] => "no agent".to_owned(),
            _ => agents.join(", "),
        };
        [vec![whose.into()], described(input)].concat()
    });
    page.table(2, inputs.collect());
    page.gap();
    let claims = verification.claims.iter().map(|claim| {
        let fault = claim.fault.map_or("no fault".to_owned(), |it| it.to_string());
        let queues = super::interoperation::queues(claim.in_flight);
        vec![queues.into(), fault.into(), word(claim.validity), Text(claim.remarks.concat(), Dim)]
    });
    page.table(2, claims.collect());
    page
}

/// The same for a certificate about a library. Its entries are listed unless it is the built-in one.
pub fn novelty_verification(
    file: &str,
    certificate: &NoveltyCertificate,
    verification: &Verification<CheckedEntry>,
) -> Page {
    let mut page = heading(file, verification);
    if verification.reason.is_some() {
        return page;
    }
    let NoveltyCertificate { verdict, notion, observe, library, entries, .. } = certificate;
    let documents = entries.iter().map(|entry| &entry.input);
    let built_in = built_in_library(documents.clone());
    let which = match built_in {
        Some(_) if library_digest(documents.clone()) == crate::analysis::library::digest() => {
            "the built-in library".to_owned()
        }
        Some(version) => format!("the library of version {version}"),
        None => format!("a library of {}", entries.len()),
    };
    page.table(
        2,
        vec![described(&certificate.new), vec![which.into(), format!("sha256 {library}").into()]],
    );
    page.table(4, documents.filter(|_| built_in.is_none()).map(described).collect());
    page.gap();
    let proved =
        verification.claims.iter().filter(|claim| claim.validity == Validity::Valid).count();
    let partition = if *notion == Notion::SimilarLength {
        format!(" --partition {}", String::from(certificate.partition.clone()))
    } else {
        String::new()
    };
    let claimed = if verification.validity == Validity::Valid { "" } else { "claimed " };
    let how = match certificate.relation {
        Some(relation) => format!(", with the relation `{relation}`"),
        None => format!(" under {notion}{partition}, observing {observe}"),
    };
    page.line(format!(
        "  {claimed}{verdict}{how}: {proved} of {} proofs hold",
        verification.claims.len()
    ));
    let refining = entries
        .iter()
        .filter(|it| it.trials.iter().any(|it| matches!(it.likeness, Likeness::Refines(_))));
    let refining = Vec::from_iter(refining.map(|entry| &entry.input.name));
    let remarkable = verification.claims.iter().filter(|claim| {
        claim.validity != Validity::Valid
            || *verdict == Standing::Known
            || refining.contains(&&claim.entry)
    });
    page.table(
        2,
        remarkable
            .map(|claim| {
                vec![
                    claim.entry.as_str().into(),
                    word(claim.validity),
                    Text(claim.remarks.join("; "), Dim),
                ]
            })
            .collect(),
    );
    page
}
