use crate::support::*;
use redden_sass::*;

/// What datasets keep: no comments, addresses or header.
pub fn stripped(listing: &str) -> Vec<String> {
    let lines = listing.lines().map(|line| line.split_once("*/").map_or(line, |(_, rest)| rest));
    let lines = lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !(line.is_empty() || line.starts_with("//") || line.starts_with(".target"))).collect()
}

#[test]
fn a_full_listing_equals_its_cubin() {
    assert_same(&module(&*FULL), &module(&*CUBIN));
    for options in [
        "-arch=sm_75",
        "-arch=sm_90",
        "-arch=sm_120",
        "-arch=sm_89 -G",
        "-arch=sm_90 -rdc=true",
        "-arch=sm_90 -rdc=true -dlink",
    ] {
        let cubin = match options.strip_suffix(" -dlink") {
            Some(options) => linked(options),
            None => nvcc(&format!("-cubin {options}")),
        };
        assert_same(&module(listed("nvdisasm -hex", &cubin)), &module(&cubin));
    }
}

fn linked(options: &str) -> Vec<u8> {
    module(nvcc(options)).image().to_vec()
}

#[test]
fn every_form_of_a_kernel_gives_the_same_instructions_and_parameters() {
    let cubin = module(&*CUBIN);
    let lines = stripped(&CODE_ONLY);
    let without_directives: Vec<_> =
        lines.iter().filter(|line| !line.starts_with('.') || line.starts_with(".L")).cloned().collect();
    let forms = [
        CODE_ONLY.clone(),
        listed("cuobjdump -sass", &CUBIN),
        listed("nvdisasm -c -hex", &CUBIN),
        lines.join("\n"),
        lines.join(" "),
        without_directives.join("\n"),
        without_directives.join(" "),
        CODE_ONLY.split_whitespace().collect::<Vec<_>>().join(" "),
        format!("\u{feff}My kernels\r\n\r\n{}", CODE_ONLY.replace('\n', "\r\n")),
        format!("Convert this NVIDIA SASS to AMD RDNA3:\n```sass\n{}\n```\nThank you.", lines.join("\n")),
    ];
    for (index, form) in forms.iter().enumerate() {
        let module = module(form);
        for name in [DIVIDE, "sorted"] {
            assert_eq!(operations(&module, name), operations(&cubin, name), "form {index}");
            let [found, stated] =
                [&module, &cubin].map(|module| module.function(module.find_function(name).unwrap()));
            assert_eq!(found.parameter_bytes(), stated.parameter_bytes(), "form {index}");
            assert_eq!((found.is_kernel, found.stack_bytes), (true, stated.stack_bytes), "form {index}");
        }
    }
}

#[test]
fn a_code_only_listing_records_its_gaps() {
    let (module, cubin) = (module(&*CODE_ONLY), module(&*CUBIN));
    let function = |module: &Module, name| module.function(module.find_function(name).unwrap()).clone();
    let banks = [2, 3, 4].map(Gap::ConstantBank);
    assert_eq!(function(&module, BUSY).gaps, [&[Gap::SharedSize][..], &banks].concat());
    assert_eq!(function(&module, BUSY).parameters, function(&cubin, BUSY).parameters);
    assert_eq!(function(&module, DIVIDE).gaps, []);
    assert_eq!(function(&module, "sorted").gaps, [Gap::Parameters]);
    assert_eq!(operations(&module, BUSY), operations(&cubin, BUSY));
}

#[test]
fn cuobjdumps_listing_of_relocatable_code_is_refused() {
    let source = "__device__ int total; __global__ void k() { total = 1; }";
    for options in ["-rdc=true", "-G"] {
        let listing = listed("cuobjdump -sass", &compile(source, &format!("-cubin -arch=sm_89 {options}")));
        assert!(failure(listing).unwrap().contains("cuobjdump prints 0x0"), "{options}");
    }
}

#[test]
fn a_name_that_demangles_to_gigabytes_stays_mangled() {
    let mut name = "_Z1k1AIiiE".to_owned();
    name.extend("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().map(|last| format!("S_IS{last}_S{last}_E")));
    assert_eq!(module(format!("{name}: EXIT;")).functions[0].demangled_name(), name);
}

#[test]
fn bare_instructions_are_a_kernel_for_sm_89_with_a_note() {
    let input = read("in", b"MOV R1, c[0x0][0x28]; EXIT;", &ReadOptions::default()).unwrap();
    assert!(input.notes[0].contains("sm_89 is assumed"));
    let kernel = &input.modules[0].functions[0];
    assert_eq!((&*kernel.name, kernel.is_kernel, &kernel.gaps[..]), ("kernel", true, &[Gap::Parameters][..]));
}

#[test]
fn an_unknown_opcode_spoils_only_its_function() {
    let module = module(CODE_ONLY.replacen("FCHK", "FROB", 1));
    let line = CODE_ONLY.lines().position(|line| line.contains("FCHK")).unwrap() + 1;
    let error = module.code(module.find_function(DIVIDE).unwrap()).unwrap_err();
    assert_eq!((&*error.message, error.place.line), ("unknown opcode FROB", Some(line as u32)));
    assert!(module.code(module.find_function(BUSY).unwrap()).is_ok());
}

#[test]
fn damage_is_located() {
    for (text, expected) in [
        ("MOV R0, R1;\nMOV R0,", "in:2: the listing is cut"),
        ("MOV R0, R1;\n@P0 EXIT;", "in:2: the listing is cut"),
        ("MOV R0, R1;\nmov r0, r1;\nEXIT;", "in:2: expected an instruction"),
        (
            "/*0000*/ MOV R0, R1;\n/*0020*/ EXIT;",
            "in:2: this instruction is at 0x0020, but 0x0010 comes next",
        ),
        ("@P0 BRA `(.L_x_3);\nEXIT;", "in:1: in kernel at 0x0000: undefined label .L_x_3"),
        (
            "FSEL R0, R0, +QNAN, P0;\nEXIT;",
            "in:1: in kernel at 0x0000: the listing does not say which bits +QNAN",
        ),
        ("MOV R0, R1\nMOV R2, R3;\nEXIT;", "in:1: in kernel at 0x0000: expected a comma or a semicolon"),
    ] {
        let message = failure(text).unwrap();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn cuobjdumps_listing_of_an_unlinked_object_is_refused_if_it_has_lost_offsets() {
    let listing = |body| {
        let source = format!(
            "__constant__ int a[4], b[4]; __global__ void k(int* p) {{ __shared__ int s[9], t[9]; {body} }}"
        );
        listed("cuobjdump -sass", &compile(&source, "-dc -arch=sm_89"))
    };
    for body in ["s[p[0]] = 1; t[p[1]] = 2; p[0] = s[p[2]] + t[p[3]];", "p[0] = a[1] + b[2];"] {
        assert!(failure(listing(body)).unwrap().contains("cuobjdump prints 0x0"), "{body}");
    }
    assert_eq!(failure(listing("p[0] = 1;")), None);
}
