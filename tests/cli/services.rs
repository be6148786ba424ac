//! Where printf, the heap and textures meet redden's own limits. What NVIDIA does is in `tests/programs`.

use crate::support::{Desk, Ran};
use std::sync::LazyLock;

fn on_each_device(case: &str, check: impl Fn(Ran)) {
    static PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let desk = Desk::new();
        desk.write("services.cu", include_str!("fixtures/services.cu"));
        desk.build("services.cu", "services", &["-gencode=arch=compute_89,code=sm_89"])
    });
    let desk = Desk::new();
    // Installed by another process, since a file that this one had open for writing may be too busy to run.
    desk.write("built", &*PROGRAM);
    desk.tool("install", &["built", "services"]);
    for device in ["interpreter", "emulator"] {
        check(desk.redden(&["run", "--device", device, "--", "./services", case]).exits(0));
    }
}

#[test]
fn output_survives_a_trap() {
    on_each_device("trap", |ran| assert_eq!(ran.stdout(), "last words\ncudaErrorLaunchFailure\n"));
}

#[test]
fn lost_output_is_reported_and_the_log_is_usable_afterwards() {
    on_each_device("flood", |ran| {
        let stdout = ran.says(&["the rest is lost", "cudaLimitPrintfFifoSize"]).stdout();
        let flood = stdout.strip_suffix("xxx\ncudaSuccess\n").unwrap();
        assert!(flood.lines().count() > 2000 && flood.lines().all(|line| line.len() == 8000));
    });
}

#[test]
fn a_full_heap_gives_null_and_is_whole_again_once_freed() {
    let fit = (1 << 20) / (4000 + 16);
    on_each_device("heap", |ran| assert_eq!(ran.stdout(), format!("{fit}\n{fit}\n{fit}\ncudaSuccess\n")));
}

#[test]
fn what_cannot_be_sampled_exactly_is_named() {
    for (case, cause) in [("gradient", "gradients"), ("srgb", "sRGB"), ("handle", "does not exist")] {
        on_each_device(case, |ran| assert_ne!(ran.says(&[cause]).stdout(), "cudaSuccess\n"));
    }
}
