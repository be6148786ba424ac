//! Everything up to a kernel's first instruction of its own.

use super::function::Writer;
use super::kernel::alignment_after;
use super::symbols::{DISPATCH_ATTRIBUTE, FLUSHING_ATTRIBUTE};
use crate::description::Parameter;

const MAX_THREADS: u32 = 1024;
const WARP_THREADS: u32 = 32;
/// The registers that NVIDIA shares out among a block's threads, and how many a thread gets at a time.
const REGISTERS_PER_BLOCK: u32 = 65536;
const REGISTER_GRANULE: u32 = 8;
/// Metadata nodes below this are the module's own. Each unit has a range of numbers for its kernels' nodes.
const FIRST_ANNOTATION: usize = 3;
const ANNOTATIONS_PER_UNIT: usize = 1 << 20;

impl Writer<'_> {
    pub(super) fn prologue(&self) {
        self.declare_shared_memory();
        if self.is_amd() { self.open_amdgpu_kernel() } else { self.open_ptx_kernel() }
    }

    fn declare_shared_memory(&self) {
        let name = self.shared_name();
        self.raw(match self.kernel.layout.shared_bytes {
            0 => format!("\n{name} = external addrspace(3) global [0 x i8], align 16"),
            bytes => format!("\n{name} = internal addrspace(3) global [{bytes} x i8] undef, align 16"),
        });
    }

    fn common_attributes(&self) -> String {
        let flushing = self.function.traits.flushes_denormals.then_some(FLUSHING_ATTRIBUTE);
        let dispatch = self.function.traits.is_dispatched.then_some(DISPATCH_ATTRIBUTE);
        Vec::from_iter(["convergent", "nounwind"].into_iter().chain(flushing).chain(dispatch)).join(" ")
    }

    fn stack_type(&self) -> String {
        format!("[{} x i8]", self.kernel.layout.stack_bytes.max(16))
    }

    fn open_ptx_kernel(&self) {
        let (kernel, name) = (&self.kernel.interface, self.kernel.interface.name);
        // Left to itself, ptxas might take more registers than the program's launches have room for.
        let registers = kernel.registers.clamp(64, 255);
        let node = FIRST_ANNOTATION + self.unit.number * ANNOTATIONS_PER_UNIT + kernel.number as usize;
        self.raw(format_args!("!{node} = !{{ptr @\"{name}\", !\"maxnreg\", i32 {registers}}}"));
        self.raw(format_args!("!nvvm.annotations = !{{!{node}}}"));

        let parameters = match kernel.parameter_bytes() {
            0 => String::new(),
            bytes => format!("ptr byval([{bytes} x i8]) align 16 %parameters"),
        };
        self.raw(format_args!(
            "define ptx_kernel void @\"{name}\"({parameters}) {} {{",
            self.common_attributes()
        ));
        self.line(format_args!("%stack = alloca {}, align 16", self.stack_type()));
    }

    fn open_amdgpu_kernel(&self) {
        let kernel = &self.kernel.interface;
        let (arguments, end) = self.amdgpu_arguments();
        let (name, attributes) = (kernel.name, self.amdgpu_attributes());
        self.raw(format_args!(
            "define protected amdgpu_kernel void @\"{name}\"({arguments}) {attributes} {{"
        ));
        self.line(format_args!("%stack = alloca {}, align 16, addrspace(5)", self.stack_type()));

        let readable = end.max(kernel.parameter_bytes()).max(1).next_multiple_of(4);
        let segment = "ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()";
        self.line(format_args!("%parameters = call align 16 dereferenceable({readable}) {segment}"));
        if self.kernel.layout.has_barriers {
            self.call("void", "@redden.barriers.clear", &[self.barriers()]);
        }
    }

    fn amdgpu_attributes(&self) -> String {
        let (common, threads, target) = (self.common_attributes(), self.most_threads(), self.options.target);
        format!(
            r#"{common} "amdgpu-flat-work-group-size"="1,{threads}" "uniform-work-group-size"="true" "target-cpu"="{target}""#
        )
    }

    /// A kernel that needs many registers cannot have been launched with many threads, and so LLVM may use more.
    fn most_threads(&self) -> u32 {
        let kernel = &self.kernel.interface;
        let registers = kernel.registers.clamp(1, 256).next_multiple_of(REGISTER_GRANULE);
        let fitting = REGISTERS_PER_BLOCK / registers / WARP_THREADS * WARP_THREADS;
        kernel.max_threads.unwrap_or(MAX_THREADS).min(fitting).clamp(1, MAX_THREADS)
    }

    /// The list of arguments, and where the last one ends. They only describe the layout: the code reads them through
    /// the pointer to their segment.
    fn amdgpu_arguments(&self) -> (String, u32) {
        let piece = self
            .options
            .variant
            .is_piece
            .then(|| Parameter { offset: self.piece_offset(), size: size_of::<crate::Piece>() as u32 });
        let (mut arguments, mut end) = (Vec::new(), 0);
        for &parameter in self.kernel.interface.parameters.iter().chain(&piece) {
            let align = alignment_after(end, parameter);
            arguments.push(format!("ptr addrspace(4) byref([{} x i8]) align {align}", parameter.size));
            end = parameter.offset.saturating_add(parameter.size);
        }
        (arguments.join(", "), end)
    }
}
