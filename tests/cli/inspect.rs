//! `redden inspect`, held against the fixtures' sources and NVIDIA's tools.

use serde_json::json;

use crate::support::*;

#[test]
fn lists_kernels_with_their_parameters() {
    let desk = Desk::with_pair();
    let text = desk.redden(&["inspect", "pair.cubin"]).exits(0).stdout();
    assert_holds(&text, &["cubin", "sm_89", "scale(float*, float const*, float, int)", SCALE, "2 of 2"]);

    let report = desk.redden(&["inspect", "pair.cubin", "--json", "--kernel", "scale"]).exits(0).json();
    let expected =
        [(0, 8), (8, 8), (16, 4), (20, 4)].map(|(offset, size)| json!({"offset": offset, "size": size}));
    assert_eq!(report["kernels"][0]["parameters"], json!(expected));
    assert_eq!(report["kernels"][0]["translates"], true);
}

#[test]
fn resources_are_those_that_cuobjdump_reports() {
    let desk = Desk::new();
    desk.build("data.cu", "data.cubin", &["-cubin", SM_89]);
    let report = desk.redden(&["inspect", "data.cubin", "--json"]).exits(0).json();
    let kernel = &report["kernels"][0];
    let usage = format!(
        "REG:{} STACK:{} SHARED:{} ",
        kernel["registers"], kernel["stack_bytes"], kernel["shared_bytes"]
    );
    assert_holds(&desk.tool("cuobjdump", &["--dump-resource-usage", "data.cubin"]), &[&usage]);
    assert_eq!(kernel["max_threads"], 64);
}

#[test]
fn says_why_a_kernel_does_not_translate() {
    let desk = Desk::with_listing(&pair_listing().replace("FMUL ", "FROB "));
    assert_holds(&desk.redden(&["inspect", "pair.sass"]).exits(0).stdout(), &["FROB", "1 of 2"]);
    let report = desk.redden(&["inspect", "pair.sass", "--json", "--kernel", "scale"]).exits(0).json();
    assert_eq!(report["kernels"][0]["translates"], false);
    assert_holds(report["kernels"][0]["refusal"]["cause"].as_str().unwrap(), &["FROB"]);
}

#[test]
fn sass_prints_the_instructions_that_nvdisasm_prints() {
    let instructions = |listing: &str| -> Vec<String> {
        let statements = listing.lines().filter_map(|line| line.split_once("*/")?.1.split_once(';'));
        statements.map(|(text, _)| text.split("`(").next().unwrap().split_whitespace().collect()).collect()
    };
    let printed = Desk::with_pair().redden(&["inspect", "pair.cubin", "--sass"]).exits(0).stdout();
    assert!(instructions(&printed).len() > 30);
    assert_eq!(instructions(&printed), instructions(pair_listing()));
}
