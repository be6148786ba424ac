//! Work that the runtime knows nothing of is ordered, captured and replayed as its own is.

use std::sync::{Arc, Mutex};

use redden_abi::graphs::NodeType;
use redden_abi::{Handle, Result, Status};
use redden_runtime::{Call, DefaultStream, Interface, Queue, Stream, Work};

unsafe extern "C" {
    safe fn cudaStreamCreate(stream: &mut Handle) -> Status;
    safe fn cudaStreamSynchronize(stream: Handle) -> Status;
    safe fn cudaMallocManaged(address: &mut usize, size: usize, flags: u32) -> Status;
    safe fn cudaMemsetAsync(address: usize, value: i32, count: usize, stream: Handle) -> Status;
    safe fn cudaStreamBeginCapture(stream: Handle, mode: u32) -> Status;
    safe fn cudaStreamEndCapture(stream: Handle, graph: &mut Handle) -> Status;
    safe fn cudaGraphInstantiate(executable: &mut Handle, graph: Handle, flags: u64) -> Status;
    safe fn cudaGraphLaunch(executable: Handle, stream: Handle) -> Status;
}

/// Notes a byte of device memory, times a factor.
struct Scale {
    address: usize,
    factor: u8,
    results: Arc<Mutex<Vec<u8>>>,
}

impl Work for Scale {
    fn node_type(&self) -> NodeType {
        NodeType::KERNEL
    }

    fn run(&self, queue: Queue) -> Result<()> {
        assert_eq!(queue.native_stream()?, None);
        let (address, factor, results) = (self.address, self.factor, Arc::clone(&self.results));
        // SAFETY: the byte is managed memory, and is never freed.
        queue.run_on_host(move || results.lock().unwrap().push(unsafe { *(address as *const u8) } * factor))
    }
}

#[test]
fn a_library_s_work_keeps_its_place_in_a_stream_and_in_a_graph() {
    let ok = |status| assert_eq!(status, Status::SUCCESS);
    let call = Call { name: "scale", interface: Interface::Library, default_stream: DefaultStream::Legacy };
    let ([mut stream, mut graph, mut executable], mut address) = ([Handle::NULL; 3], 0);
    let results = Arc::new(Mutex::new(Vec::new()));
    ok(cudaStreamCreate(&mut stream));
    ok(cudaMallocManaged(&mut address, 1, 1));
    let scale = |factor| {
        Stream::get(call, stream)
            .unwrap()
            .submit(Scale { address, factor, results: Arc::clone(&results) })
            .unwrap();
    };

    ok(cudaMemsetAsync(address, 3, 1, stream));
    scale(2);
    ok(cudaStreamBeginCapture(stream, 0));
    scale(10);
    ok(cudaMemsetAsync(address, 4, 1, stream));
    ok(cudaStreamEndCapture(stream, &mut graph));
    ok(cudaStreamSynchronize(stream));
    assert_eq!(*results.lock().unwrap(), [6]);

    ok(cudaGraphInstantiate(&mut executable, graph, 0));
    ok(cudaGraphLaunch(executable, stream));
    ok(cudaGraphLaunch(executable, stream));
    ok(cudaStreamSynchronize(stream));
    assert_eq!(*results.lock().unwrap(), [6, 30, 40]);
}
