use std::path::Path;

use redden_witness::{coverage, judge, programs, recording};

fn recordings() -> Vec<recording::Recording> {
    recording::read(&recording::own_file()).unwrap()
}

#[test]
fn both_engines_give_what_the_gpu_gave() {
    let recordings = recordings();
    assert!(recordings.iter().all(|recording| recording.answer != recording::Answer::Unknown));
    let wrong = judge::judge(&recordings, &|_| None).unwrap().wrong;
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_form_that_binds_has_a_witness() {
    let missing = coverage::missing(&recordings()).unwrap();
    assert!(missing.is_empty(), "see docs/testing.md:\n{}", missing.join("\n"));
}

#[test]
fn each_witness_among_the_programs_has_a_recording() {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/programs").read_dir().unwrap();
    let folders = Vec::from_iter(folders.map(|entry| entry.unwrap().path()));
    for sighting in programs::read().unwrap() {
        let name = format!("{}.out", sighting.program);
        assert!(folders.iter().any(|folder| folder.join(&name).exists()), "{name}");
    }
}
