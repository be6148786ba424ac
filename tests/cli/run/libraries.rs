//! How the stand-ins take the place of NVIDIA's libraries. What they compute is tested by `tests/programs/libraries`.

use super::{emulate, emulate_with};
use crate::support::Desk;

const STATUSES: &str = "create 0\nserved 0\nforwarded 15\nlacking 15\n";

/// With `./user`, and in `nvidia/` a cuBLAS that must not be loaded.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("user.c", include_str!("fixtures/libraries.c"));
    desk.write("closed.c", "#include <stdlib.h>\n__attribute__((constructor)) void start(void) { exit(9); }");
    std::fs::create_dir(desk.path("nvidia")).unwrap();
    desk.tool(
        "cc",
        &["-shared", "-fPIC", "closed.c", "-Wl,-soname,libcublas.so.12", "-o", "nvidia/libcublas.so.12"],
    );
    desk.tool("cc", &["-std=gnu17", "user.c", "-o", "user"]);
    desk
}

#[test]
fn a_stand_in_is_loaded_wherever_a_program_looks() {
    let desk = desk();
    let path = desk.path("nvidia/libcublas.so.12");
    for name in ["libcublas.so.12", "libcublas.so.13", "libcublas.so", path.to_str().unwrap()] {
        assert_eq!(emulate(&desk, &["./user", name, "calls"]).exits(0).stdout(), STATUSES, "{name}");
    }
    let rpath = "-Wl,--no-as-needed,--disable-new-dtags,-rpath,$ORIGIN/nvidia";
    desk.tool("cc", &["-std=gnu17", "user.c", rpath, "nvidia/libcublas.so.12", "-o", "linked"]);
    assert_eq!(emulate(&desk, &["./linked", "libcublas.so.12", "calls"]).exits(0).stdout(), STATUSES);
}

#[test]
fn a_copy_that_a_wheel_has_renamed_is_replaced_too() {
    let desk = desk();
    desk.write("versions", "libcublas.so.12 { global: *; };");
    desk.write("names.c", "int cublasDestroy_v2(void *handle) { return 9; }");
    desk.write("caller.c", "int cublasDestroy_v2(void *); int main(void) { return cublasDestroy_v2(0); }");
    let name = "libcublas-2c4f01ab.so.12.9.1";
    desk.tool(
        "cc",
        &["-shared", "names.c", &format!("-Wl,--version-script=versions,-soname,{name}"), "-o", name],
    );
    // The stand-in is loaded under its own name first.
    let flags = "-Wl,--no-as-needed,-rpath,$ORIGIN";
    desk.tool("cc", &["caller.c", flags, "nvidia/libcublas.so.12", name, "-o", "caller"]);
    // CUBLAS_STATUS_NOT_INITIALIZED
    assert_eq!(emulate(&desk, &["./caller"]).exits(1).stderr(), "");
}

#[test]
fn libraries_that_are_merely_linked_load() {
    let desk = desk();
    for name in [
        "cufile.so.0",
        "cupti.so.12",
        "cupti.so.13",
        "cusparseLt.so.0",
        "nvshmem_host.so.3",
        "nvidia-ml.so.1",
    ] {
        emulate(&desk, &["./user", &format!("lib{name}")]).exits(0);
    }
}

#[test]
fn a_function_that_is_not_served_names_itself() {
    emulate(&desk(), &["./user", "libcublas.so.13", "calls"]).says(&[
        "cublasSspr_v2: redden has this function of cuBLAS only on an AMD GPU, through hipBLAS",
        "cublasXtCreate: redden does not support this function of cuBLAS",
    ]);
}

#[test]
fn a_rocm_library_that_does_not_load_names_its_package() {
    let desk = desk();
    for name in ["libhipblas.so.2", "libhipblas.so.3"] {
        desk.write(&format!("nvidia/{name}"), "damaged");
    }
    let folder = desk.path("nvidia");
    let settings = [("REDDEN_LIBRARIES", "rocm"), ("LD_LIBRARY_PATH", folder.to_str().unwrap())];
    let ran = emulate_with(&desk, &settings, &["./user", "libcublas.so.13", "calls"]);
    assert!(
        ran.says(&["it needs hipBLAS", "package hipblas", "libhipblas-dev"]).stdout().contains("served 1\n")
    );
    emulate_with(&desk, &[("REDDEN_LIBRARIES", "cpu")], &["./user", "libcublas.so.13", "calls"])
        .says(&["rocm and embedded"]);
}
