//! Code that grows no faster than its input, and the limit on a kernel's size.

use crate::support::{Desk, SM_89};

/// Each level calls the next from three places. `step` is one round of the kernel's loop around the first.
fn chain_of_calls(levels: u32, step: &str) -> Desk {
    let (desk, head) = (Desk::new(), "__device__ __noinline__ unsigned");
    let mut source = format!("{head} f0(unsigned v) {{ return v * 33 + (v >> 5); }}\n");
    for level in 1..=levels {
        let calls =
            [3, 5, 7].map(|n| format!("if (v % {n} == 0) v = f{}(v + {n}) ^ {level};", level - 1)).concat();
        source += &format!("{head} f{level}(unsigned v) {{ {calls} return v; }}\n");
    }
    source += &format!(
        "__global__ void k(unsigned *v) {{ do v[threadIdx.x] = f{levels}(v[threadIdx.x]); while ({step}); }}\n"
    );
    desk.write("k.cu", source);
    desk.tool("nvcc", &["-cubin", SM_89, "k.cu", "-o", "k.cubin"]);
    desk
}

#[test]
fn ten_times_the_levels_of_calls_give_under_fifteen_times_the_code() {
    let [small, large] = [7, 70].map(|levels| {
        let desk = chain_of_calls(levels, "0");
        desk.redden(&["translate", "k.cubin", "--emit", "llvm"]).exits(0).stdout().lines().count()
    });
    assert!(large < 15 * small, "{small} lines, and then {large}");
}

#[test]
fn calls_in_a_loop_that_may_wait_are_inlined_up_to_the_limit() {
    let waits = "atomicCAS(v + 64, 0, 1)";
    chain_of_calls(3, waits).redden(&["translate", "k.cubin"]).exits(0);
    chain_of_calls(20, waits)
        .redden(&["translate", "k.cubin"])
        .exits(1)
        .says(&["over 250000 instructions", "split it"]);
}
