//! Every form of input gives the machine code that the plain cubin gives.

use crate::support::*;

fn machine_code(desk: &Desk, input: &str, options: &[&str]) -> Vec<String> {
    let of_kernel = |kernel| {
        desk.redden(&[&["translate", input, "-o", "out", "--kernel", kernel], options].concat()).exits(0);
        desk.tool(&llvm("llvm-objcopy"), &["-O", "binary", "--only-section=.text", "out", "text"]);
        format!("{:x?}", desk.read("text"))
    };
    [SCALE, COUNT].map(of_kernel).into()
}

#[track_caller]
fn assert_like_the_cubin(desk: &Desk, inputs: &[&str]) {
    let expected = machine_code(desk, "pair.cubin", &[]);
    for input in inputs {
        assert!(machine_code(desk, input, &[]) == expected, "{input} translates unlike its cubin");
    }
}

fn with_cuda_12_pair() -> Desk {
    let desk = Desk::new();
    desk.tool(&cuda_12("nvcc"), &["-cubin", SM_89, "pair.cu", "-o", "pair.cubin"]);
    desk
}

/// A listing as public datasets hold it: no comments or addresses, and single spaces.
fn stripped(listing: &str) -> String {
    let uncommented = listing.lines().map(|line| {
        let mut parts = line.split("/*");
        let first = parts.next().unwrap_or_default();
        let rest = parts.map(|part| part.split_once("*/").map_or("", |(_, after)| after));
        let line: String = std::iter::once(first).chain(rest).collect();
        line.split("//").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    });
    uncommented.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

#[test]
fn cubins_of_cuda_12_and_13_translate_to_code_that_agrees() {
    for desk in [Desk::with_pair(), with_cuda_12_pair()] {
        desk.redden(&["translate", "pair.cubin", "-o", "pair.hsaco"]).exits(0);
        assert_eq!(desk.kernels_in("pair.hsaco"), [SCALE, COUNT]);
        desk.redden(&["verify", "pair.cubin", "--candidate", "pair.hsaco"]).exits(0);
    }
}

#[test]
fn fatbins_plain_and_compressed() {
    let desk = Desk::with_pair();
    let pack = |name: &str, flags: &[&str]| {
        let create = format!("--create={name}");
        desk.tool("fatbinary", &[&[&create, "--image3=kind=elf,sm=89,file=pair.cubin"], flags].concat());
        desk.read(name)
    };
    let plain = pack("plain", &["--compress=false"]);
    let lz4 = pack("lz4", &["--compress-all", "--compress-mode=speed"]);
    let zstd = pack("zstd", &["--compress-all", "--compress-mode=size"]);
    let has_zstd_magic = |bytes: &[u8]| bytes.windows(4).any(|word| word == [0x28, 0xb5, 0x2f, 0xfd]);
    assert!(has_zstd_magic(&zstd) && !has_zstd_magic(&lz4) && lz4.len() < plain.len());
    assert_like_the_cubin(&desk, &["plain", "lz4", "zstd"]);
}

#[test]
fn objects_archives_libraries_and_executables_whatever_their_names() {
    let desk = Desk::with_pair();
    desk.build("pair.cu", "pair.o", &["-c", "-Xcompiler=-fPIC", SM_89]);
    desk.write("main.c", "int main(void) { return 0; }");
    desk.tool("gcc", &["-c", "main.c"]);
    desk.tool("ar", &["rc", "archive.txt", "main.o", "pair.o"]);
    desk.build("pair.o", "library.sass", &["-shared", SM_89]);
    desk.build("pair.o", "program.cubin", &["main.o", SM_89]);
    desk.tool("strip", &["program.cubin"]);
    assert_like_the_cubin(&desk, &["pair.o", "archive.txt", "library.sass", "program.cubin"]);
}

#[test]
fn listings_of_cuda_13() {
    let desk = Desk::with_pair();
    desk.write("full", pair_listing());
    desk.write("code", desk.tool("nvdisasm", &["-c", "pair.cubin"]));
    desk.write("dump", desk.tool("cuobjdump", &["-sass", "pair.cubin"]));
    desk.write("windows", format!("\u{feff}{}", pair_listing().replace('\n', "\r\n")));
    assert_like_the_cubin(&desk, &["full", "code", "dump", "windows"]);
}

#[test]
fn listings_of_cuda_12_and_of_datasets() {
    let desk = with_cuda_12_pair();
    let code = desk.tool(&cuda_12("nvdisasm"), &["-c", "pair.cubin"]);
    desk.write("code", &code);
    desk.write("dump", desk.tool(&cuda_12("cuobjdump"), &["-sass", "pair.cubin"]));
    desk.write("stripped", stripped(&code));
    desk.write("prompt", format!("Convert this SASS to RDNA3:\n\n```sass\n{}\n```\n", stripped(&code)));
    assert_like_the_cubin(&desk, &["code", "dump", "stripped", "prompt"]);
}

#[test]
fn a_listing_without_a_header_is_taken_for_sm_89_unless_told() {
    let desk = Desk::new();
    for arch in ["sm_89", "sm_90"] {
        desk.build("pair.cu", "pair.cubin", &["-cubin", &format!("-arch={arch}")]);
        let code = stripped(&desk.tool("nvdisasm", &["-c", "pair.cubin"]));
        desk.write(arch, &code[code.find(".section").unwrap()..]);
    }
    desk.redden(&["translate", "sm_89", "--emit", "llvm"]).exits(0).says(&["note", "sm_89", "--arch"]);
    assert!(machine_code(&desk, "sm_90", &["--arch", "sm_90"]) == machine_code(&desk, "pair.cubin", &[]));
}

#[test]
fn what_a_code_only_listing_lacks_is_a_warning_and_under_strict_an_error() {
    let desk = Desk::new();
    desk.build("data.cu", "data.cubin", &["-cubin", SM_89]);
    desk.write("data.sass", desk.tool("nvdisasm", &["-c", "data.cubin"]));
    let gaps = ["shared memory", "constant bank 3"];

    let ran =
        desk.redden(&["translate", "data.sass", "--emit", "asm"]).exits(0).says(&gaps).says(&["warning"]);
    assert_holds(ran.stdout().split(".amdgcn_target").next().unwrap(), &gaps);
    desk.redden(&["translate", "data.sass", "-o", "data.hsaco"]).exits(0);
    assert_holds(&desk.tool(&llvm("llvm-nm"), &["--undefined-only", "data.hsaco"]), &["3"]);

    desk.redden(&["translate", "data.sass", "--strict", "-o", "strict"])
        .exits(1)
        .says(&["data.sass", "mirror"]);
    assert!(!desk.path("strict").exists());
    desk.redden(&["translate", "data.cubin", "--strict", "-o", "strict"]).exits(0);
}

#[test]
fn several_translation_units_become_one_code_object_and_keep_their_own_data() {
    let desk = Desk::new();
    desk.build("twin.cu", "program", &["pair.cu", "data.cu", SM_89]);
    desk.redden(&["translate", "program", "-o", "all.hsaco"]).exits(0);
    assert_eq!(desk.kernels_in("all.hsaco"), [SCALE, COUNT, "mirror", "weigh"]);
    desk.redden(&["verify", "program", "--candidate", "all.hsaco"]).exits(0);
}

#[test]
fn different_kernels_of_one_name_are_told_apart_by_module() {
    let desk = Desk::new();
    for (name, value) in [("a", 1234), ("b", 5678)] {
        desk.write(
            &format!("{name}.cu"),
            format!(r#"extern "C" __global__ void set(int* p) {{ *p = {value}; }}"#),
        );
        desk.build(&format!("{name}.cu"), &format!("{name}.o"), &["-c", SM_89]);
    }
    desk.tool("ar", &["rc", "both.a", "a.o", "b.o"]);
    desk.redden(&["translate", "both.a"]).exits(1).says(&["different kernels named set", "--module 1"]);
    let second = desk.redden(&["translate", "both.a", "--module", "1", "--emit", "asm"]).exits(0);
    assert_holds(&second.stdout(), &[&format!("{:#x}", 5678)]);
    desk.redden(&["inspect", "both.a", "--module", "2"]).exits(1).says(&["no module 2; the last is 1"]);
    assert_holds(
        &desk.redden(&["inspect", "both.a", "--module", "1"]).exits(0).stdout(),
        &["module 1, sm_89"],
    );
}

#[test]
fn arch_chooses_among_a_fatbins_architectures() {
    let desk = Desk::with_pair();
    desk.build("pair.cu", "both", &["-fatbin", SM_89, "-gencode=arch=compute_120,code=[sm_120,compute_120]"]);
    assert!(machine_code(&desk, "both", &["--arch", "sm_89"]) == machine_code(&desk, "pair.cubin", &[]));
    let report = desk.redden(&["inspect", "both", "--arch", "sm_120", "--json"]).exits(0).json();
    assert_eq!(report["architectures"].as_array().unwrap().len(), 3);
    assert_eq!(report["kernels"][0]["architecture"], "sm_120");
    desk.redden(&["translate", "both", "--arch", "sm_75"])
        .exits(1)
        .says(&["both", "sm_75", "sm_89", "sm_120"]);
}

#[test]
fn kernel_takes_a_name_in_any_spelling() {
    let desk = Desk::with_listing(pair_listing());
    for (name, expected) in [
        (SCALE, SCALE),
        ("scale", SCALE),
        ("scale(float*, float const*, float, int)", SCALE),
        ("count", COUNT),
        ("bits::count", COUNT),
        ("bits::count<unsigned int>", COUNT),
        ("void bits::count<unsigned int>(unsigned int*,int)", COUNT),
    ] {
        let ran = desk.redden(&["translate", "pair.sass", "--emit", "llvm", "--json", "--kernel", name]);
        assert_eq!(ran.exits(0).json()["kernels"], serde_json::json!([expected]), "{name}");
    }
    desk.redden(&["translate", "pair.sass", "--kernel", "scal"]).exits(1).says(&[
        "pair.sass",
        "scal",
        "bits::count",
    ]);
}
