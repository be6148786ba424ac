//! The Rust API.

use redden::{Emit, Input, Options};

use crate::support::*;

#[test]
fn translates_bytes_as_the_command_does() {
    let input = Input::from_bytes("pair.cubin", pair_cubin(), None).unwrap();
    let translation = input.translate(&Options::default()).unwrap();
    let desk = Desk::with_pair();
    desk.redden(&["translate", "pair.cubin"]).exits(0);
    assert!(translation.output == Some(desk.read("pair.hsaco")));
    assert!(translation.refused.is_empty());
}

#[test]
fn a_refusal_is_data() {
    let listing = pair_listing().replace("FMUL ", "FROB ");
    let input = Input::from_bytes("spoilt", listing.as_bytes(), None).unwrap();
    let translation = input.translate(&Options { emit: Emit::Llvm, ..Options::default() }).unwrap();
    assert_eq!(translation.output, None);
    let [refusal] = &translation.refused[..] else { panic!("{:?}", translation.refused) };
    assert_eq!(refusal.kernel, SCALE);
    assert!(refusal.error.instruction().unwrap().starts_with("FROB"));
}
