//! From CUDA to HIP: what takes more than another name.

use super::Porter;
use crate::compat::Needs;
use crate::diagnostic::{Finding, Rule};
use crate::ptx::{self, Outcome};
use crate::syntax::{At, Kind};

/// How far a launch's configuration, or a function's namesake, is looked for.
pub const REACH_IN_TOKENS: usize = 400;

impl<'a> Porter<'a> {
    /// True if the token needs nothing from the tables.
    pub(super) fn rules_to_hip(&mut self, token: At<'a>) -> bool {
        if self.has_intrinsics && !self.clues.device_bodies.is_empty() {
            self.undefined(token);
        }
        match token.kind() {
            Kind::Identifier if self.clues.pytorch && self.pytorch(token) => return true,
            Kind::Identifier => {}
            Kind::String => self.library_name(token),
            _ if token.is("<<") || token.is("<<<") => self.launch_brackets(token),
            _ => return true,
        }
        let is_namespace = || {
            token.next().is("::")
                || token.previous().is("namespace")
                || token.previous().is("=") && token.next().is(";")
        };
        match token.text() {
            "__has_include" => self.tested_header(token),
            "__NVCC__" if self.has_shim => {}
            "__CUDA_ARCH__" | "__launch_bounds__" | "malloc" | "cuMemAlloc" if self.has_shim => return false,
            "__CUDA_ARCH__" if !token.is_macro_name() => self.spell(token, "REDDEN_CUDA_ARCH"),
            // The second argument counts blocks for CUDA and waves for HIP.
            "__launch_bounds__" if token.arguments().is_some_and(|arguments| arguments.len() > 1) => {
                self.spell(token, "REDDEN_LAUNCH_BOUNDS");
            }
            // In `extern "C"__global__`, clang sees a literal with a suffix.
            "__global__" | "__device__" | "__host__"
                if token.previous().kind() == Kind::String
                    && token.previous().span().end == token.span().start =>
            {
                self.edits.insert(token.span().start, " ");
            }
            "asm" | "__asm__" | "__asm" => self.assembly(token),
            "cub" if is_namespace() && token.qualifier().is_none() => {
                self.replace(token, "hipcub");
                if self.names.get(&format!("cub::{}", token.next().next().text())).is_some() {
                    self.lacking(token.next().next(), "hipCUB has no");
                }
            }
            "cuda" if token.qualifier().is_some_and(|outer| outer.is_any(&["thrust", "system"])) => {
                self.replace(token, "hip")
            }
            "cuda" | "cooperative_groups" | "cg" | "wmma" if token.next().is("::") => {
                return self.member_of_namespace(token);
            }
            "thrust" if token.next().is("::") && self.reach[token.index].is_compiled() => {
                self.algorithm(token.next().next())
            }
            "min" | "max" if !token.next().is("(") => {}
            "while" | "if" if self.has_intrinsics => self.lockstep(token),
            "atomicCAS" | "atomicExch" if self.has_intrinsics && self.lock(token) => {}
            "atomicMax" | "atomicMin" | "atomicSub" | "atomicAdd" | "atomicCAS" | "atomicExch"
                if self.own_atomic(token) => {}
            "atomicAdd" if self.clues.halves => drop(self.serve(token, "atomicAdd/half")),
            "atomicCAS" if self.clues.shorts => drop(self.serve(token, "atomicCAS/short")),
            "malloc" if token.ancestors().any(|open| open.head().mentions(&["__device__", "__global__"])) => {
                self.heap_size(token)
            }
            "cuMemAlloc" => self.spell(token, "redden::allocate"),
            "CUdeviceptr" => self.device_pointer(token),
            _ => {
                self.other_meaning(token);
                return false;
            }
        }
        !token.is("CUdeviceptr")
    }

    fn spell(&mut self, token: At<'a>, name: &str) {
        self.replace(token, name);
        // Even a branch that is dead has its condition read.
        let condition = token.directive().filter(|name| !name.is("define")).map(At::previous);
        self.serve(condition.unwrap_or(token), name);
    }

    fn lacking(&mut self, token: At, who: &str) {
        let advice = "Rewrite this for HIP, or put it under an #if that only CUDA takes.";
        self.report(token, Finding::error(Rule::NoCounterpart, format!("{who} {}", token.text()), advice));
    }

    /// The header has part of each of these namespaces.
    fn member_of_namespace(&mut self, token: At<'a>) -> bool {
        let namespace = if token.is("cg") { "cooperative_groups" } else { token.text() };
        let is_cudas = match token.text() {
            "cuda" => token.qualifier().is_none() && self.clues.standard_library,
            "wmma" => self.clues.tensor_cores,
            _ => self.clues.groups,
        };
        let member = token.next().next();
        if is_cudas && token.is("cuda") && member.is("std") && is_constant_in_std(member.next().next()) {
            self.edits.replace(token.span().start..member.span().start, "");
            return true;
        }
        if is_cudas && !self.serve(token, &format!("{namespace}::{}", member.text())) {
            self.lacking(member, &format!("HIP has no counterpart of {namespace}'s"));
        }
        let width = member
            .next()
            .next()
            .integer()
            .filter(|_| member.is_any(&["tiled_partition", "thread_block_tile"]));
        if is_cudas && width.is_some_and(|width| width > 32) {
            self.lacking(member.next().next(), "HIP has no tiles of more than a wave, such as");
        }
        true
    }

    /// nvcc allows spaces inside `<<<` and `>>>`, which editors put there.
    fn launch_brackets(&mut self, first: At<'a>) {
        let last = if first.is("<<") { first.next() } else { first };
        if first.is("<<") && (!last.is("<") || first.previous().is("operator")) {
            return;
        }
        if first.in_device_code() {
            let message = "HIP cannot launch a kernel from a kernel";
            let advice = "Launch it from the host, or do its work in this kernel.";
            self.report(first, Finding::error(Rule::NoCounterpart, message, advice));
        }
        let within = last.next().up_to(first.parent().partner()).outer().take(REACH_IN_TOKENS);
        let mut within = within.take_while(|token| !token.is(";"));
        if let Some(end) =
            within.find(|token| token.is(">>") && token.next().is(">") && token.next().next().is("("))
        {
            self.edits.replace(first.span().start..last.span().end, "<<<");
            self.edits.replace(end.span().start..end.next().span().end, ">>>");
        }
    }

    fn assembly(&mut self, keyword: At<'a>) {
        match ptx::port(keyword, self.original) {
            Outcome::Keep => {}
            Outcome::Edit(edits) => edits.into_iter().for_each(|(token, text)| self.replace(token, text)),
            Outcome::Rewrite { .. } if self.has_shim => {
                let (message, advice) = (
                    "inline PTX is left to the program's own layer for HIP",
                    "Put it under an #if that only CUDA takes.",
                );
                self.report(keyword, Finding::error(Rule::InlineAssembly, message, advice));
            }
            Outcome::Rewrite { range, code } if self.reach[keyword.index].is_compiled() => {
                for word in code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
                    self.serve(keyword, word);
                }
                self.need(keyword, Needs::section(self.to, "ptx"));
                self.edits.replace(range, code);
            }
            Outcome::Rewrite { .. } => {}
            Outcome::Unknown(what) => {
                let advice = "Write it in C++, or with one of clang's __builtin_amdgcn functions.";
                self.report(
                    keyword,
                    Finding::error(Rule::InlineAssembly, format!("cannot port inline PTX: {what}"), advice),
                );
            }
        }
    }

    /// HIP has atomics on floats that CUDA programs write for themselves. The attribute lets the program's win.
    fn own_atomic(&mut self, name: At<'a>) -> bool {
        let parameters = name.next();
        let is_declared = parameters.is("(")
            && name.declared_type().is_some_and(|ty| ty.is_any(&["float", "double", "long", "int64_t"]))
            && parameters.after().is_any(&["{", ";"])
            && name.head().mentions(&["__device__"])
            && name.qualifier().is_none()
            && !name.head().mentions(&["template"]);
        if is_declared && self.has_intrinsics {
            self.edits.insert(parameters.partner().span().end, " REDDEN_PREFERRED");
            self.serve(name, "REDDEN_PREFERRED");
        }
        is_declared
    }

    /// rocThrust's headers bring in fewer of each other than Thrust's, so an algorithm gets its own.
    fn algorithm(&mut self, name: At<'a>) {
        const HEADERS: [(&str, &str); 14] = [
            ("sequence", "sequence"),
            ("fill", "fill"),
            ("copy", "copy"),
            ("count", "count"),
            ("reduce", "reduce"),
            ("transform", "transform"),
            ("for_each", "for_each"),
            ("gather", "gather"),
            ("scatter", "scatter"),
            ("generate", "generate"),
            ("inclusive_scan", "scan"),
            ("exclusive_scan", "scan"),
            ("make_pair", "pair"),
            ("make_tuple", "tuple"),
        ];
        if let Some((_, header)) = HEADERS.iter().find(|(function, _)| name.is(function)) {
            self.thrust_headers.insert(header);
        }
    }

    /// ROCm aligns a block to 16 bytes, as CUDA does, only if its size is a multiple of that.
    fn heap_size(&mut self, name: At<'a>) {
        if let Some([size]) = name.arguments().as_deref().filter(|_| !name.is_member_access())
            && !size.first.is("REDDEN_HEAP_SIZE")
        {
            self.edits.insert(size.first.span().start, "REDDEN_HEAP_SIZE(");
            self.edits.insert(size.end.span().start, ")");
            self.serve(name, "REDDEN_HEAP_SIZE");
        }
    }

    fn library_name(&mut self, token: At) {
        let is_library = |text: &str| {
            ["libcuda.so", "libcudart.so", "libnvrtc.so", "nvcuda.dll"].iter().any(|name| text.contains(name))
        };
        let call = token.parent().previous();
        let is_symbol = call.is_any(&["dlsym", "GetProcAddress"])
            && token.string().is_some_and(|name| self.names.get(name).is_some());
        if is_symbol || token.string().is_some_and(|text| !text.contains(' ') && is_library(text)) {
            let advice =
                "Strings are not ported. HIP's library is libamdhip64.so, and its functions start with hip.";
            self.report(
                token,
                Finding::error(Rule::RunTimeCode, format!("{} names a part of CUDA", token.text()), advice),
            );
        }
    }

    /// Things that port by name, and then behave otherwise.
    fn other_meaning(&mut self, token: At<'a>) {
        let name = token.text();
        let (rule, message, advice) = match name {
            "major" if token.is_member_access() && self.clues.properties && is_compared(token) => CAPABILITY,
            "cudaDevAttrComputeCapabilityMajor" | "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR" => {
                CAPABILITY
            }
            "nvrtcCreateProgram" => (
                Rule::RunTimeCode,
                "source and options for the run-time compiler are strings, and are not ported",
                "Port that source too, and give --offload-arch in place of --gpu-architecture.",
            ),
            "cuModuleLoad" | "cuModuleLoadData" | "cuModuleLoadDataEx" | "cuModuleLoadFatBinary" => (
                Rule::RunTimeCode,
                "HIP loads AMD code objects, not PTX or cubins",
                "Build the module with hipcc --genco, or convert it with redden translate.",
            ),
            "curand_init" | "curandCreateGenerator" | "curandCreateGeneratorHost" => (
                Rule::Behaviour,
                "hipRAND gives other numbers than cuRAND from the same seed",
                "Their distribution is the same; recorded results will not be.",
            ),
            "cudaFilterModeLinear" => (
                Rule::Behaviour,
                "AMD GPUs weigh texels with another precision than NVIDIA's",
                "Expect small differences. The emulator cannot run HIP's textures; `redden run` can run the CUDA build's.",
            ),
            "printf" if token.previous().is_any(&["=", "+=", "return"]) && token.in_device_code() => {
                let message = "HIP's printf returns the number of characters, and CUDA's that of arguments";
                return self.report(token, Finding::error(Rule::Behaviour, message, "Do not use its value."));
            }
            "cudaTextureObject_t" | "cudaSurfaceObject_t" => return self.opaque_handle(token),
            "cudaKernelNodeParams" | "cudaMemsetParams" => return self.fields_in_order(token),
            "surf1Dread" | "surf2Dread" | "surf3Dread"
                if token.next().is("<") && !token.head().tokens().all(|word| word.is("(")) =>
            {
                let advice =
                    "Give it a pointer to the result first, and keep the coordinates within the surface.";
                return self.report(
                    token,
                    Finding::error(Rule::Arguments, format!("HIP's {name} returns nothing"), advice),
                );
            }
            _ if self.place.traits.per_thread_streams && name.starts_with("cudaMemcpy") => {
                self.serve(token, &format!("{name}/per-thread"));
                return;
            }
            _ if name.starts_with("cudaBoundaryMode")
                && token.parent().previous().text().starts_with("surf") =>
            {
                let advice = "Leave it out, and keep the coordinates within the surface.";
                let finding = Finding::error(Rule::Arguments, "HIP's surfaces have no boundary mode", advice);
                return self.report(token, finding);
            }
            "CUresult" => return self.merged_overload(token),
            _ => return,
        };
        self.report(token, Finding::warning(rule, message, advice));
    }
}

const CAPABILITY: (Rule, &str, &str) = (
    Rule::ComputeCapability,
    "on AMD GPUs the compute capability is the gfx version, such as 11.0, and says nothing of CUDA's features",
    "Test for the feature itself, or for gcnArchName.",
);

/// Whether the host's standard library has this as a type or as `constexpr`, which clang lets device code use.
fn is_constant_in_std(name: At) -> bool {
    const STARTS: &[&str] = &[
        "is_",
        "enable_if",
        "conditional",
        "remove_",
        "add_",
        "decay",
        "make_",
        "int",
        "uint",
        "tuple",
        "common_type",
    ];
    const NAMES: &[&str] = &[
        "array",
        "pair",
        "get",
        "tie",
        "move",
        "forward",
        "declval",
        "numeric_limits",
        "size_t",
        "ptrdiff_t",
        "byte",
        "true_type",
        "false_type",
        "plus",
        "minus",
        "multiplies",
        "less",
        "greater",
        "equal_to",
    ];
    name.previous().is("::")
        && (name.is_any(NAMES) || STARTS.iter().any(|start| name.text().starts_with(start)))
}

fn is_compared(member: At) -> bool {
    member.next().is_any(&["<", "<=", ">", ">=", "==", "!=", "*", "<<"])
}
