//! What differs between AMDGPU and NVPTX and cannot be a function of the library.

use super::{
    function::{Operand, Writer, int_name, literal},
    memory::is_hardware_barrier,
};
use crate::{
    FLUSHING_ATTRIBUTE, Target,
    ir::{
        Approximation, AtomicOp, Barrier, Collective, Inst, IntOp, Op, Rounding, Scope, Space, Special, Type,
        ValueId,
    },
    passes::INTEGER_DIVISION_BIAS,
};

const MAX_THREADS: u32 = 1024;
/// The registers that NVIDIA shares out among a block's threads.
const REGISTERS_PER_BLOCK: u32 = 65536;

impl Writer<'_> {
    fn is_amd(&self) -> bool {
        self.options.target.is_amd()
    }

    /// Writes everything up to the first instruction of the kernel's own.
    pub(super) fn begin(&self) {
        let (kernel, layout) = (self.kernel.module.function(self.kernel.id), self.kernel.layout);
        self.raw(match layout.shared_bytes {
            0 => format!("\n{} = external addrspace(3) global [0 x i8], align 16", self.shared_name()),
            bytes => format!(
                "\n{} = internal addrspace(3) global [{bytes} x i8] undef, align 16",
                self.shared_name()
            ),
        });
        let mut attributes = String::from("convergent nounwind");
        if self.function.traits.flushes_denormals {
            attributes += &format!(" {FLUSHING_ATTRIBUTE}");
        }
        let (name, stack) = (&kernel.name, layout.stack_bytes.max(16));
        if !self.is_amd() {
            let bytes = kernel.parameter_bytes();
            let parameters = if bytes == 0 {
                String::new()
            } else {
                format!("ptr byval([{bytes} x i8]) align 16 %parameters")
            };
            // Left to itself, ptxas might take more registers than the program's launches have room for.
            let (note, registers) =
                (2 + (self.kernel.unit << 20) + self.kernel.id.0 as usize, kernel.registers.clamp(64, 255));
            self.raw(format_args!("!{note} = !{{ptr @\"{name}\", !\"maxnreg\", i32 {registers}}}\n!nvvm.annotations = !{{!{note}}}"));
            self.raw(format_args!("define ptx_kernel void @\"{name}\"({parameters}) {attributes} {{"));
            return self.line(format_args!("%stack = alloca [{stack} x i8], align 16"));
        }

        // A kernel that needs many registers cannot have been launched with many threads, and LLVM may use more.
        let fitting = REGISTERS_PER_BLOCK / kernel.registers.clamp(1, 256).next_multiple_of(8) / 32 * 32;
        let threads = kernel.max_threads.unwrap_or(MAX_THREADS).min(fitting).clamp(1, MAX_THREADS);
        attributes +=
            &format!(r#" "amdgpu-flat-work-group-size"="1,{threads}" "uniform-work-group-size"="true""#);
        attributes += &format!(r#" "target-cpu"="{}""#, self.options.target);
        // The arguments only describe the layout: the code reads them through the pointer to their segment.
        let mut end = 0u32;
        let argument = |parameter: &redden_sass::Parameter| {
            let natural = (parameter.size | 8).trailing_zeros().min(parameter.offset.trailing_zeros());
            let lands = |align: &u32| end.next_multiple_of(*align) >= parameter.offset;
            let align = (natural..31).map(|power| 1 << power).find(lands).unwrap_or(1);
            end = parameter.offset.saturating_add(parameter.size);
            format!("ptr addrspace(4) byref([{} x i8]) align {align}", parameter.size)
        };
        let piece = self
            .options
            .variant
            .is_piece
            .then(|| redden_sass::Parameter { offset: self.piece_offset(), size: 8 });
        let arguments: Vec<_> = kernel.parameters.iter().chain(&piece).map(argument).collect();
        self.raw(format_args!(
            "define protected amdgpu_kernel void @\"{name}\"({}) {attributes} {{",
            arguments.join(", ")
        ));
        self.line(format_args!("%stack = alloca [{stack} x i8], align 16, addrspace(5)"));
        let readable = end.max(kernel.parameter_bytes()).max(1).next_multiple_of(4);
        self.line(format_args!("%parameters = call align 16 dereferenceable({readable}) ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()"));
        if layout.has_barriers {
            self.call("void", "@redden.barriers.clear", &[self.barriers()]);
        }
    }

    fn barriers(&self) -> Operand {
        literal("ptr addrspace(3)", self.shared_name())
    }

    pub(super) fn pointer_type(&self, space: Space) -> &'static str {
        match space {
            Space::Constant | Space::Parameter if self.is_amd() => "ptr addrspace(4)",
            Space::Local if self.is_amd() => "ptr addrspace(5)",
            Space::Global | Space::Constant => "ptr addrspace(1)",
            Space::Shared => "ptr addrspace(3)",
            Space::Generic | Space::Parameter | Space::Local => "ptr",
        }
    }

    /// The same value, of which LLVM knows nothing. It costs no instruction.
    pub(super) fn opaque(&self, value: &Operand) -> Operand {
        if self.is_amd() { self.assembly("", "=v,0", std::slice::from_ref(value)) } else { value.clone() }
    }

    /// Assembly that only computes, so that LLVM may move it, share it and drop it, and knows what it leaves alone.
    fn assembly(&self, code: &str, constraints: &str, args: &[Operand]) -> Operand {
        let (ty, args) = (&args[0].ty, args.iter().map(Operand::to_string).collect::<Vec<_>>().join(", "));
        self.emit(
            ty,
            format_args!(
                "call {ty} asm \"{code}\", \"{constraints}\"({args}) memory(none) nounwind willreturn"
            ),
        )
    }

    pub(super) fn scope(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::Warp if self.is_amd() => r#" syncscope("wavefront")"#,
            Scope::Block if self.is_amd() => r#" syncscope("workgroup")"#,
            Scope::Device if self.is_amd() => r#" syncscope("agent")"#,
            _ => "",
        }
    }

    /// The keyword and the ordering of a relaxed load or store.
    pub(super) fn relaxed(&self, scope: Scope) -> (&'static str, String) {
        if self.is_amd() {
            (" atomic", format!("{} monotonic", self.scope(scope)))
        } else {
            (" volatile", String::new())
        }
    }

    /// The lifter leaves the others only where there is no memory but the device's own.
    pub(super) fn atomic_hints(&self, op: AtomicOp) -> &'static str {
        let may_cross = matches!(op, AtomicOp::Add | AtomicOp::Exchange);
        if self.is_amd() && !may_cross { ", !amdgpu.no.remote.memory !0" } else { "" }
    }

    pub(super) fn fence(&self, ordering: &str, scope: Scope) -> Operand {
        if self.is_amd() {
            self.line(format_args!("fence{} {ordering}", self.scope(scope)));
            return self.call("void", "@redden.clobber", &[]);
        }
        match scope {
            Scope::Warp => self.call("void", "@redden.anchor", &[]),
            Scope::Block => self.call("void", "@llvm.nvvm.membar.cta", &[]),
            Scope::Device => self.call("void", "@llvm.nvvm.membar.gl", &[]),
            Scope::System => self.call("void", "@llvm.nvvm.membar.sys", &[]),
        }
    }

    /// `name` is `thread_id`, `block_id`, `block_dim` or `grid_dim`.
    pub(super) fn launch_shape(&self, name: &str, axis: u8) -> Operand {
        self.call("i32", &format!("@redden.{name}"), &[literal("i32", axis)])
    }

    pub(super) fn clock(&self) -> Operand {
        // gfx11's own cycle counter has only 20 bits.
        if self.is_amd() { self.time() } else { self.call("i64", "@llvm.nvvm.read.ptx.sreg.clock64", &[]) }
    }

    pub(super) fn time(&self) -> Operand {
        self.call("i64", "@redden.time", &[])
    }

    pub(super) fn dot(&self, a_signed: bool, b_signed: bool, args: &[Operand]) -> Operand {
        let [a_signed, b_signed] = [a_signed, b_signed].map(|signed| literal("i1", signed));
        let args =
            [a_signed, args[0].clone(), b_signed, args[1].clone(), args[2].clone(), literal("i1", false)];
        match self.options.target {
            Target::Sm90 | Target::Gfx1030 => self.call("i32", "@redden.dot", &args[..5]),
            _ => self.call("i32", "@llvm.amdgcn.sudot4", &args),
        }
    }

    /// PTX's own instruction for the high word of a product of two words. Given the whole product, ptxas 13.0 may
    /// reassociate it with a later multiplication as if the word were the low one.
    pub(super) fn high_product(&self, product: ValueId) -> Option<Operand> {
        let product = &self.function[product];
        if self.is_amd() || product.op != Op::Int(IntOp::Mul) {
            return None;
        }
        let word = |&factor: &ValueId| {
            let factor = &self.function[factor];
            let narrow = *factor.args.first().filter(|_| factor.op == Op::ZeroExtend)?;
            (self.function[narrow].ty == Type::I32).then(|| self.operand(narrow))
        };
        let words: Vec<_> = product.args.iter().map(word).collect::<Option<_>>()?;
        Some(self.call("i32", "@llvm.nvvm.mulhi.ui", &words))
    }

    /// `v_perm_b32` has a byte where the selector has a nibble, and can spread the signs of its odd bytes only.
    pub(super) fn permute(&self, selector: ValueId, args: &[Operand]) -> Operand {
        const SIGN_OF_BYTE_1: u32 = 8;
        let Some(selector) = self.function.constant(selector).filter(|_| self.is_amd()) else {
            return self.call("i32", "@redden.permute", args);
        };
        let picks: [u32; 4] = std::array::from_fn(|byte| (selector >> (4 * byte) & 15) as u32);
        let perm = |low: &Operand, high: &Operand, picks: [u32; 4]| {
            let selector = literal("i32", i32::from_le_bytes(picks.map(|pick| pick as u8)));
            self.call("i32", "@llvm.amdgcn.perm", &[high.clone(), low.clone(), selector])
        };
        if picks.iter().all(|pick| pick & 9 != 8) {
            return perm(
                &args[0],
                &args[1],
                picks.map(|pick| if pick < 8 { pick } else { SIGN_OF_BYTE_1 + pick % 8 / 2 }),
            );
        }
        // In a copy that is shifted by a byte, the even ones are odd.
        let picked = perm(&args[0], &args[1], picks.map(|pick| pick % 8));
        let shifted = self.binary("shl", &picked, &literal("i32", 8));
        let signs = [2, 0, 3, 1].map(|odd_byte| SIGN_OF_BYTE_1 + odd_byte);
        perm(&picked, &shifted, std::array::from_fn(|at| if picks[at] < 8 { at as u32 } else { signs[at] }))
    }

    /// For NVPTX, the low word of 64 bits. LLVM would store that straight from the wide register, and if this holds a
    /// double, ptxas 13.0 converts it to an integer.
    pub(super) fn low_word(&self, value: &Operand) -> Operand {
        if self.is_amd() || value.ty != "i64" {
            return value.clone();
        }
        let code = r#"asm "cvt.u32.u64 $0, $1;", "=r,l""#;
        self.emit("i32", format_args!("call i32 {code}({value}) memory(none) nounwind willreturn"))
    }

    pub(super) fn square_root(&self, x: &Operand, suffix: &str) -> Operand {
        self.call(&x.ty, &format!("@llvm.sqrt.{suffix}"), std::slice::from_ref(x))
    }

    /// Saturates, and gives 0 for NaN.
    pub(super) fn to_integer(
        &self,
        source: ValueId,
        x: &Operand,
        suffix: &str,
        ty: &str,
        signed: bool,
    ) -> Operand {
        let cast = if signed { "fptosi" } else { "fptoui" };
        if !self.is_amd() || ty != "i32" {
            return self.call(ty, &format!("@llvm.{cast}.sat.{ty}.{suffix}"), std::slice::from_ref(x));
        }
        // The instruction itself does both, so long as LLVM cannot see that a value is out of range. Hiding it
        // costs its uniformity, which the scaled reciprocal of an integer division, being in range, may keep.
        let source = &self.function[source];
        let in_range = source.op == Op::Int(IntOp::Add)
            && self.function[source.args[0]].op == Op::Approximate(Approximation::Reciprocal)
            && self.function.constant(source.args[1]) == Some(INTEGER_DIVISION_BIAS);
        let x = if in_range { x.clone() } else { self.opaque(x) };
        self.emit(ty, format_args!("freeze {}", self.cast(cast, &x, ty)))
    }

    /// LLVM moves arithmetic across changes of the rounding mode, so all three are one piece of assembly.
    pub(super) fn directed(&self, op: &str, suffix: &str, rounding: Rounding, args: &[Operand]) -> Operand {
        let operands = (0..=args.len()).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ");
        let (code, register) = if self.is_amd() {
            let mode = [0, 2, 1, 3][rounding as usize] << if suffix == "f64" { 2 } else { 0 };
            // LLVM does not look inside assembly for operands that a transcendental has yet to deliver.
            let wait = if self.options.target.is_emulated() { "s_waitcnt_depctr 0xfff\\0A" } else { "" };
            (format!("{wait}s_round_mode {mode}\\0Av_{op}_{suffix} {operands}\\0As_round_mode 0"), "v")
        } else {
            let mode = ["rn", "rm", "rp", "rz"][rounding as usize];
            let flush = if self.function.traits.flushes_denormals && suffix == "f32" { ".ftz" } else { "" };
            (format!("{op}.{mode}{flush}.{suffix} {operands};"), if suffix == "f64" { "d" } else { "f" })
        };
        let constraints = format!("={register}{}", format!(",{register}").repeat(args.len()));
        self.assembly(&code, &constraints, args)
    }

    pub(super) fn collective(&self, kind: Collective, meets: bool, inst: &Inst, args: &[Operand]) -> Operand {
        let mut args = args.to_vec();
        // PTX waits for every lane that it is given.
        if !self.is_amd() && !meets {
            args[0] = self.binary("and", &args[0], &self.call("i32", "@llvm.nvvm.activemask", &[]));
        }
        match kind {
            Collective::Meet => self.call("void", "@llvm.nvvm.bar.warp.sync", &args),
            Collective::Shuffle(_) => self.shuffle(inst, &args),
            Collective::Wmma(kind) => self.wmma(kind, &args[1..]),
            Collective::Converge | Collective::Mma(_) | Collective::Turn => {
                unreachable!("the passes leave no {kind:?}")
            }
            Collective::Ballot => self.call("i32", "@redden.ballot", &args),
            Collective::Match => self.call("i32", "@redden.match", &args),
            Collective::Reduce(op) if self.is_amd() => {
                let identity = match op {
                    IntOp::And | IntOp::Umin => -1,
                    IntOp::Smin => i32::MAX,
                    IntOp::Smax => i32::MIN,
                    _ => 0,
                };
                args.extend([literal("ptr", format!("@redden.{}", int_name(op))), literal("i32", identity)]);
                self.call("i32", "@redden.reduce", &args)
            }
            Collective::Reduce(op) => {
                args.swap(0, 1);
                self.call(
                    "i32",
                    &format!("@llvm.nvvm.redux.sync.{}", int_name(op).trim_start_matches('s')),
                    &args,
                )
            }
            Collective::Barrier(kind) if is_hardware_barrier(self.function, kind, inst) => {
                self.call("i32", "@redden.barrier", &args[1..2])
            }
            Collective::Barrier(kind) => {
                args[0] = self.barriers();
                match kind {
                    Barrier::Wait => self.call("i32", "@redden.barrier.wait", &args[..3]),
                    Barrier::Arrive => self.call("i32", "@redden.barrier.arrive", &args[..3]),
                    Barrier::Count => self.call("i32", "@redden.barrier.count", &args),
                }
            }
        }
    }

    fn shuffle(&self, inst: &Inst, args: &[Operand]) -> Operand {
        let (function, lane) = (self.function, &self.function[inst.args[2]]);
        let butterfly =
            lane.op == Op::Int(IntOp::Xor) && function[lane.args[0]].op == Op::Special(Special::LaneId);
        match lane.args.get(1).and_then(|&mask| function.constant(mask)) {
            // Within a row of 16 lanes, an operand modifier does it without going through LDS. `v_permlanex16` would do
            // it between rows, but LLVM 19 sinks that into branches where the lanes that it reads are inactive.
            Some(mask @ ..16) if butterfly && self.is_amd() => {
                let row_xmask = 0x160 + mask;
                let call = format!(
                    "call i32 @llvm.amdgcn.update.dpp.i32(i32 0, {}, i32 {row_xmask}, i32 15, i32 15, i1 true)",
                    args[1]
                );
                self.emit("i32", call)
            }
            _ if matches!(lane.op, Op::Const(..32)) && self.is_amd() => {
                self.call("i32", "@llvm.amdgcn.readlane.i32", &args[1..])
            }
            _ => self.call("i32", "@redden.shuffle", args),
        }
    }
}
