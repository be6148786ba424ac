//! A run of launches as one of the driver's own graphs.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use redden_abi::graphs::DriverKernelLaunch;
use redden_abi::kernels::{Pointers, Sides};
use redden_abi::streams::EventFlags;
use redden_abi::{Handle, Status};
use redden_device::{Error, Kernel, Launch, Queue, Recording, Result};

use crate::driver::Raw;
use crate::gpu::Gpu;
use crate::kernel::GpuKernel;
use crate::library::call;

/// Graphs that may still be running, although their recordings are gone. To wait for one could be to wait for ever.
static RETIRED: Mutex<Vec<Graph>> = Mutex::new(Vec::new());

pub struct GpuRecording(Option<Graph>);

/// A handle is 0 until it has been made.
struct Graph {
    gpu: Arc<Gpu>,
    nodes: Raw,
    executable: Raw,
    /// Follows the last launch.
    end: Raw,
    /// They keep their code loaded.
    _kernels: Vec<Arc<dyn Kernel>>,
}

impl GpuRecording {
    pub fn new(gpu: &Arc<Gpu>, launches: &[(Arc<dyn Kernel>, &Launch)]) -> Result<Self> {
        let kernels = launches.iter().map(|(kernel, _)| Arc::clone(kernel)).collect();
        let mut graph = Graph { gpu: Arc::clone(gpu), nodes: 0, executable: 0, end: 0, _kernels: kernels };
        let (driver, mut last) = (gpu.enter()?, None);
        // SAFETY: the only pointer is to a number.
        unsafe { call!(driver, driver.create_graph, &mut graph.nodes, 0)? };
        for (kernel, launch) in launches {
            last = Some(graph.add(&**kernel, launch, last.as_slice())?);
        }
        // SAFETY: the graph is live, and the pointers are to numbers.
        unsafe {
            call!(driver, driver.instantiate, &mut graph.executable, graph.nodes, 0)?;
            call!(driver, driver.create_event, &mut graph.end, EventFlags::DISABLE_TIMING)?;
        }
        Ok(Self(Some(graph)))
    }
}

impl Graph {
    /// Gives the new node.
    fn add(&self, kernel: &dyn Kernel, launch: &Launch, after: &[Raw]) -> Result<Raw> {
        let kernel = (kernel as &dyn Any).downcast_ref::<GpuKernel>();
        let Some((kernel, function)) = kernel.and_then(|kernel| Some((kernel, kernel.whole(launch)?))) else {
            return Err(Error::Unavailable("the launch is not one plain dispatch".into()));
        };
        let (driver, arguments, mut node) = (&self.gpu.driver, kernel.arguments(launch, &[]), 0);
        let sides = |[x, y, z]: [u32; 3]| Sides { x, y, z };
        let described = DriverKernelLaunch {
            function: Handle(function as u64),
            grid: sides(launch.grid),
            block: sides(launch.block),
            dynamic_shared: launch.dynamic_shared,
            // SAFETY: only the driver reads through it.
            arguments: unsafe { Pointers::lent(arguments.as_ptr().cast()) },
            extra: Pointers::NULL,
        };
        // SAFETY: there is a pointer to each argument, and the call copies them.
        self.gpu.vendor.kernel_node(described, &mut |described| unsafe {
            call!(driver, driver.add_launch, &mut node, self.nodes, after.as_ptr(), after.len(), described)
        })?;
        Ok(node)
    }

    fn is_running(&self) -> bool {
        // SAFETY: the event is live.
        self.gpu
            .enter()
            .is_ok_and(|driver| unsafe { (driver.query_event.call)(self.end) } == Status::NOT_READY)
    }
}

impl Recording for GpuRecording {
    fn launch(&self, Queue(stream): Queue) -> Result<()> {
        self.0.iter().try_for_each(|graph| {
            let driver = graph.gpu.enter()?;
            // SAFETY: the handles are live, and the stream is one that `create_queue` made.
            unsafe {
                call!(driver, driver.launch_graph, graph.executable, stream)?;
                call!(driver, driver.record_event, graph.end, stream)
            }
        })
    }
}

impl Drop for GpuRecording {
    fn drop(&mut self) {
        let mut retired = RETIRED.lock().unwrap_or_else(PoisonError::into_inner);
        retired.extend(self.0.take());
        retired.retain(Graph::is_running);
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let Ok(driver) = self.gpu.enter() else { return };
        let handles = [
            (driver.destroy_executable, self.executable),
            (driver.destroy_graph, self.nodes),
            (driver.destroy_event, self.end),
        ];
        for (destroy, handle) in handles.into_iter().filter(|(_, handle)| *handle != 0) {
            // SAFETY: it is of that kind, and nothing is running that uses it.
            unsafe { (destroy.call)(handle) };
        }
    }
}
