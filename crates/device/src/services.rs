//! A context's printf, assert, heap and textures: the block that `redden_services` lays out, kept on a device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use redden_services::host::descriptor::{self, Layout, Sampler};
use redden_services::host::{Log, Printed};
use redden_services::{Fault, block, heap, image};

use crate::storage::Storage;
use crate::{
    Device, Error, FaultKind, Kernel, Launch, LoadedModule, Marker, Pattern, Placement, Queue, Rectangle,
    Result, Rows,
};

/// Follows the block, in the same allocation.
const WORKSPACE_BYTES: usize = 64;
const FIRST_TABLE_ENTRIES: usize = 64;
/// Records hold their whole format, and a full log loses output, so it is never smaller than this.
const LEAST_LOG_BYTES: usize = 16 << 20;

/// What a program may set before its first kernel that needs them.
#[derive(Clone, Copy, Debug)]
pub struct ServiceLimits {
    pub printf_bytes: usize,
    pub heap_bytes: usize,
}

/// One context's services. The log and the heap are made when a module that needs them first runs.
pub struct Services {
    device: Arc<dyn Device>,
    storage: Storage,
    block: u64,
    bell: u64,
    log: Option<Log>,
    has_heap: bool,
    table: u64,
    /// A copy of the table. Handle 0 is never given out.
    descriptors: Vec<descriptor::Descriptor>,
    free_handles: Vec<u32>,
    last_cooperative_launch: Option<Arc<dyn Marker>>,
}

impl Services {
    pub fn new(device: &Arc<dyn Device>) -> Result<Self> {
        let mut services = Self {
            device: Arc::clone(device),
            storage: Storage::new(device),
            block: 0,
            bell: 0,
            log: None,
            has_heap: false,
            table: 0,
            descriptors: Vec::new(),
            free_handles: Vec::new(),
            last_cooperative_launch: None,
        };
        services.block =
            services.storage.allocate_zeroed(block::BYTES as usize + WORKSPACE_BYTES, Placement::Device)?;
        services.bell = services.storage.allocate_zeroed(4, Placement::Host)?;
        services.set(block::BELL, services.bell)?;
        services.set(block::MULTIPROCESSORS, device.properties().multiprocessors.into())?;
        services.grow_table()?;
        Ok(services)
    }

    pub fn address(&self) -> u64 {
        self.block
    }

    /// Says whether kernels can reach no memory but the device's own, so that they may use all its atomic operations.
    pub fn set_device_memory_only(&self, holds: bool) -> Result<()> {
        self.set(block::DEVICE_MEMORY_ONLY, holds.into())
    }

    /// Once there is a heap, its size is fixed.
    pub fn has_heap(&self) -> bool {
        self.has_heap
    }

    /// Provides what the module's kernels need, and launches one.
    pub fn launch(
        &mut self,
        module: &LoadedModule,
        kernel: &dyn Kernel,
        queue: Queue,
        launch: &Launch,
        limits: ServiceLimits,
    ) -> Result<()> {
        if module.prints {
            self.provide_log(limits.printf_bytes.saturating_mul(2).max(LEAST_LOG_BYTES))?;
        }
        if !self.has_heap && module.allocates {
            self.provide_heap(limits.heap_bytes)?;
        }
        if !launch.cooperative {
            return kernel.launch(queue, launch);
        }
        // There is one workspace, so cooperative launches take turns. Any other launch must find none.
        self.last_cooperative_launch.take().map_or(Ok(()), |marker| marker.hold(&*self.device, queue))?;
        self.queue_set(queue, block::GRID_WORKSPACE, self.block + block::BYTES)?;
        let launched = kernel.launch(queue, launch);
        self.queue_set(queue, block::GRID_WORKSPACE, 0)?;
        self.last_cooperative_launch = Some(self.device.mark(queue)?);
        launched
    }

    /// Takes what kernels have printed, and gives the first thing that went wrong in one. It waits for no kernel.
    pub fn collect(&mut self) -> (Printed, Result<()>) {
        // SAFETY: the bell is an aligned allocation of this type's in host memory.
        let bell = unsafe { AtomicU32::from_ptr(self.bell as *mut u32) };
        if bell.load(Ordering::Acquire) == 0 {
            return (Printed::default(), Ok(()));
        }
        // No launch begins meanwhile, so a device that is idle stays so. One that has faulted runs nothing more.
        let idle = self.device.is_all_idle();
        let is_over = !matches!(idle, Ok(false));
        // After a trap the block may be out of reach, but the log is not.
        let counters = idle.and_then(|_| Ok((self.get(block::LOG_USED)?, self.get(block::FAULT)?)));
        let used = counters.as_ref().ok().map(|&(used, _)| used as usize);
        let printed = self.log.as_mut().map(|log| log.take(used, is_over)).unwrap_or_default();
        let outcome = match counters {
            // A thread that left at an assertion may be why the rest went wrong.
            Err(_) if !printed.assertions.is_empty() => Err(Fault::Assertion.into()),
            Err(error) => Err(error),
            Ok((_, fault)) => {
                let emptied = if is_over { self.set(block::LOG_USED, 0) } else { Ok(()) };
                emptied.and(Fault::from_word(fault).map_or(Ok(()), |fault| Err(fault.into())))
            }
        };
        if is_over {
            bell.store(0, Ordering::Release);
        }
        (printed, outcome)
    }

    /// Gives the handle of a new texture object, or without a sampler, of a surface object.
    pub fn add_image(&mut self, layout: &Layout, sampler: Option<&Sampler>) -> Result<u32> {
        let handle = loop {
            match self.free_handles.pop() {
                Some(handle) => break handle,
                None => self.grow_table()?,
            }
        };
        self.describe(handle, descriptor::encode(layout, sampler)).map(|()| handle)
    }

    /// `handle` came from [`Self::add_image`]. Waits for all queued work first.
    pub fn remove_image(&mut self, handle: u32) -> Result<()> {
        self.device.wait_for_all()?;
        self.describe(handle, descriptor::EMPTY)?;
        self.free_handles.push(handle);
        Ok(())
    }

    fn describe(&mut self, handle: u32, descriptor: descriptor::Descriptor) -> Result<()> {
        self.descriptors[handle as usize] = descriptor;
        self.write(self.table + u64::from(handle) * image::BYTES, &descriptor)
    }

    /// The old table stays, because a running kernel may still be reading it.
    fn grow_table(&mut self) -> Result<()> {
        let old = self.descriptors.len();
        let new = (2 * old).max(FIRST_TABLE_ENTRIES);
        self.table = self.storage.allocate(new * image::BYTES as usize, Placement::Device)?;
        self.descriptors.resize(new, descriptor::EMPTY);
        self.free_handles.extend((old.max(1) as u32..new as u32).rev());
        self.write(self.table, self.descriptors.as_flattened())?;
        self.set(block::IMAGE_TABLE, self.table)?;
        self.set(block::IMAGE_COUNT, new as u64)
    }

    fn provide_log(&mut self, bytes: usize) -> Result<()> {
        if self.log.as_ref().is_some_and(|log| log.capacity() >= bytes) {
            return Ok(());
        }
        let address = self.storage.allocate_zeroed(bytes, Placement::Host)?;
        if self.log.is_some() {
            self.device.wait_for_all()?;
        }
        // SAFETY: the allocation is in host memory and lasts as long as this type, and no kernel is using the old log.
        self.log = Some(unsafe { Log::new(address, bytes, self.log.take()) });
        self.set(block::LOG_ADDRESS, address)?;
        self.set(block::LOG_CAPACITY, bytes as u64)
    }

    /// The heap is larger than the limit, so that a program within the limit is seldom stopped by gaps.
    fn provide_heap(&mut self, bytes: usize) -> Result<()> {
        let limit = (bytes as u64).div_ceil(heap::GRANULE_BYTES);
        let granules = (limit + limit.min(1 << 24)).next_multiple_of(32);
        let size = granules.checked_mul(heap::GRANULE_BYTES).ok_or(Error::OutOfMemory)?;
        let address = self.storage.allocate(size as usize, Placement::Device)?;
        let bitmap = self.storage.allocate_zeroed(granules as usize / 8, Placement::Device)?;
        self.set(block::HEAP_ADDRESS, address)?;
        self.set(block::HEAP_BITMAP, bitmap)?;
        self.set(block::HEAP_GRANULES, granules)?;
        self.has_heap = true;
        self.set(block::HEAP_LIMIT, limit)
    }

    /// `address` lies in one of this type's allocations, with room for the bytes.
    fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: see above.
        unsafe { self.device.write(address, bytes) }
    }

    fn set(&self, field: u64, value: u64) -> Result<()> {
        self.write(self.block + field, &value.to_le_bytes())
    }

    fn queue_set(&self, queue: Queue, field: u64, value: u64) -> Result<()> {
        [(0, value as u32), (4, (value >> 32) as u32)].into_iter().try_for_each(|(offset, word)| {
            let to = Rows::at(self.block + field + offset);
            // SAFETY: the field lies in the block, and freeing that waits.
            unsafe { self.device.fill(queue, to, Pattern::Word(word), Rectangle::line(4)) }
        })
    }

    fn get(&self, field: u64) -> Result<u64> {
        let mut bytes = [0; 8];
        // SAFETY: the field lies in the block.
        unsafe { self.device.read(self.block + field, &mut bytes) }.map(|()| u64::from_le_bytes(bytes))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let kind = match fault {
            Fault::Gradient => return Self::Refused(fault.to_string()),
            Fault::Assertion => FaultKind::Assertion,
            Fault::BadFree => FaultKind::Other,
            Fault::BadHandle | Fault::SurfaceRange | Fault::StackOverflow => FaultKind::IllegalAddress,
            Fault::SurfaceAlignment => FaultKind::MisalignedAddress,
        };
        Self::Fault { kind, message: fault.to_string() }
    }
}
