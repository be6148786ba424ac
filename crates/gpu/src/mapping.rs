//! Virtual memory and sharing between processes, through the driver's own.

use std::any::Any;
use std::ffi::c_void;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::Arc;

use redden_abi::memory::{
    Access, AccessDescription, AllocationType, BlockProperties, HandleTypes, IpcFlags, IpcHandle, Location,
    LocationType,
};
use redden_device::{Block, Error, Protection, Result, Sharing, Ticket, VirtualMemory};

use crate::driver::{Names, Raw};
use crate::gpu::Gpu;
use crate::library::{Loaded, call, imports};

imports! { Functions {
    reserve: "hipMemAddressReserve" "cuMemAddressReserve" (*mut u64, usize, usize, u64, u64);
    release: "hipMemAddressFree" "cuMemAddressFree" (u64, usize);
    create: "hipMemCreate" "cuMemCreate" (*mut Raw, usize, *const BlockProperties, u64);
    destroy: "hipMemRelease" "cuMemRelease" (Raw);
    export: "hipMemExportToShareableHandle" "cuMemExportToShareableHandle" (*mut c_void, Raw, HandleTypes, u64);
    import: "hipMemImportFromShareableHandle" "cuMemImportFromShareableHandle" (*mut Raw, usize, HandleTypes);
    map: "hipMemMap" "cuMemMap" (u64, usize, usize, Raw, u64);
    unmap: "hipMemUnmap" "cuMemUnmap" (u64, usize);
    protect: "hipMemSetAccess" "cuMemSetAccess" (u64, usize, *const AccessDescription, usize);

    share: "hipIpcGetMemHandle" "cuIpcGetMemHandle" (*mut IpcHandle, u64);
    open: "hipIpcOpenMemHandle" "cuIpcOpenMemHandle_v2" (*mut u64, IpcHandle, IpcFlags);
    close: "hipIpcCloseMemHandle" "cuIpcCloseMemHandle" (u64);
    extent: "hipMemGetAddressRange" "cuMemGetAddressRange_v2" (*mut u64, *mut usize, u64);
}}

impl Functions {
    pub fn of(library: &Loaded, names: Names) -> Option<Self> {
        Self::bind(library, names as usize).ok()
    }
}

#[derive(Clone)]
pub struct Mapper {
    pub gpu: Arc<Gpu>,
    pub functions: Functions,
}

struct GpuBlock {
    mapper: Mapper,
    handle: Raw,
}

impl Mapper {
    fn location(&self) -> Location {
        Location { kind: LocationType::DEVICE, id: self.gpu.vendor.ordinal() }
    }
}

impl VirtualMemory for Mapper {
    fn reserve(&self, size: usize, alignment: usize, wanted: u64) -> Result<u64> {
        let mut address = 0;
        // SAFETY: the only pointer is to a local.
        unsafe {
            call!(self.gpu.enter()?, self.functions.reserve, &mut address, size, alignment, wanted, 0)?
        };
        Ok(address)
    }

    unsafe fn release(&self, address: u64, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call!(self.gpu.enter()?, self.functions.release, address, size) }
    }

    fn create(&self, size: usize, is_exportable: bool) -> Result<Box<dyn Block>> {
        let properties = BlockProperties {
            kind: AllocationType::PINNED,
            handle_types: if is_exportable { HandleTypes::POSIX_FILE_DESCRIPTOR } else { HandleTypes::NONE },
            location: self.location(),
            win32_handle_meta_data: 0,
            _alloc_flags: [0; 8],
        };
        let mut handle = 0;
        // SAFETY: both pointers are to locals.
        unsafe { call!(self.gpu.enter()?, self.functions.create, &mut handle, size, &properties, 0)? };
        Ok(Box::new(GpuBlock { mapper: self.clone(), handle }))
    }

    fn import(&self, file: BorrowedFd) -> Result<Box<dyn Block>> {
        let (number, kind, mut handle) = (file.as_raw_fd(), HandleTypes::POSIX_FILE_DESCRIPTOR, 0);
        let argument = if self.gpu.vendor.takes_descriptor_by_address() {
            &raw const number as usize
        } else {
            number as usize
        };
        // SAFETY: the pointers are to locals, and the descriptor is open.
        unsafe { call!(self.gpu.enter()?, self.functions.import, &mut handle, argument, kind)? };
        Ok(Box::new(GpuBlock { mapper: self.clone(), handle }))
    }

    unsafe fn map(&self, address: u64, size: usize, block: &dyn Block) -> Result<()> {
        let block = (block as &dyn Any).downcast_ref::<GpuBlock>();
        let block = block.ok_or_else(|| Error::Unavailable("the memory is not a GPU's".into()))?;
        // SAFETY: the caller's promise, and the block is alive.
        unsafe { call!(self.gpu.enter()?, self.functions.map, address, size, 0, block.handle, 0) }
    }

    unsafe fn unmap(&self, address: u64, size: usize) -> Result<()> {
        self.gpu.wait_for_all()?;
        // SAFETY: the caller's promise, and nothing is running.
        unsafe { call!(self.gpu.driver, self.functions.unmap, address, size) }
    }

    unsafe fn protect(&self, address: u64, size: usize, protection: Protection) -> Result<()> {
        let flags = match protection {
            Protection::None => Access::NONE,
            Protection::Read => Access::READ,
            Protection::ReadWrite => Access::READ_WRITE,
        };
        let description = AccessDescription { location: self.location(), flags };
        // SAFETY: the caller's promise, and the pointer is to a local.
        unsafe { call!(self.gpu.enter()?, self.functions.protect, address, size, &description, 1) }
    }
}

impl Block for GpuBlock {
    fn export(&self) -> Result<OwnedFd> {
        let (Mapper { gpu, functions }, kind, mut number) =
            (&self.mapper, HandleTypes::POSIX_FILE_DESCRIPTOR, -1);
        // SAFETY: the driver puts a new descriptor into the local.
        unsafe {
            call!(gpu.enter()?, functions.export, (&raw mut number).cast(), self.handle, kind, 0)?;
            Ok(OwnedFd::from_raw_fd(number))
        }
    }
}

impl Drop for GpuBlock {
    fn drop(&mut self) {
        if self.mapper.gpu.enter().is_ok() {
            // SAFETY: the handle is this block's own.
            unsafe { (self.mapper.functions.destroy.call)(self.handle) };
        }
    }
}

impl Sharing for Mapper {
    fn share(&self, address: u64) -> Result<Ticket> {
        let mut handle = IpcHandle { reserved: [0; 64] };
        // SAFETY: the driver checks the address, and the pointer is to a local.
        unsafe { call!(self.gpu.enter()?, self.functions.share, &mut handle, address)? };
        Ok(handle.reserved)
    }

    fn open(&self, &reserved: &Ticket) -> Result<(u64, usize)> {
        let (driver, mut address, mut start, mut size) = (self.gpu.enter()?, 0, 0, 0);
        // SAFETY: the driver checks the handle, and the pointers are to locals.
        unsafe {
            call!(
                driver,
                self.functions.open,
                &mut address,
                IpcHandle { reserved },
                IpcFlags::LAZY_ENABLE_PEER_ACCESS
            )?;
            call!(driver, self.functions.extent, &mut start, &mut size, address)?;
        }
        Ok((address, size.saturating_sub(address.saturating_sub(start) as usize)))
    }

    fn close(&self, address: u64) -> Result<()> {
        self.gpu.wait_for_all()?;
        // SAFETY: the driver checks the address, and nothing is running.
        unsafe { call!(self.gpu.driver, self.functions.close, address) }
    }
}
