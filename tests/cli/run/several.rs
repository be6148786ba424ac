//! Several emulated devices, and `CUDA_VISIBLE_DEVICES`.

use super::desk;
use crate::support::{Ran, SM_89};

#[test]
fn devices_reach_each_other_and_can_be_hidden() {
    let desk = desk();
    desk.write("peers.cu", include_str!("fixtures/peers.cu"));
    desk.build("peers.cu", "peers", &[SM_89]);
    let run = |device: &str, visible: Option<&str>| {
        let mut command = desk.redden_command(&["run", "--device", device, "--device-count", "3", "./peers"]);
        let ran = Ran::of(command.envs(visible.map(|list| ("CUDA_VISIBLE_DEVICES", list)))).exits(0);
        assert_eq!(ran.stderr(), "");
        ran.stdout()
    };
    const PEERS: &str = "; 1 0 704 42 0 705";
    for device in ["emulator", "interpreter"] {
        assert_eq!(run(device, None), format!("cudaSuccess: 0 1 2{PEERS}"));
    }
    assert_eq!(run("emulator", Some("2, 0")), format!("cudaSuccess: 2 0{PEERS}"));
    assert_eq!(run("emulator", Some("1,7,0")), "cudaSuccess: 1");
    assert_eq!(run("emulator", Some("GPU-72656464-656e-0000-0000-000000000002")), "cudaSuccess: 2");
    for none in ["", "-1", "3", "0,0", "GPU-7265"] {
        assert_eq!(run("emulator", Some(none)), "cudaErrorNoDevice:", "{none}");
    }
}
