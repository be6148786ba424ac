//! From HIP to CUDA: what takes more than another name.

use super::Porter;
use crate::Platform;
use crate::compat::Needs;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::{At, Kind, Run};

const AMD_ONLY: [&str; 6] =
    ["__builtin_amdgcn_", "__ockl_", "__ocml_", "__hip_atomic_", "__hip_ds_", "amd_mixed_dot"];

/// The fields of `hipDeviceProp_t` that CUDA 13 lacks, and its attribute for each that has one.
const PROPERTIES: [(&str, Option<&str>); 13] = [
    ("clockRate", Some("ClockRate")),
    ("memoryClockRate", Some("MemoryClockRate")),
    ("computeMode", Some("ComputeMode")),
    ("deviceOverlap", Some("GpuOverlap")),
    ("kernelExecTimeoutEnabled", Some("KernelExecTimeout")),
    ("maxTexture1DLinear", Some("MaxTexture1DLinearWidth")),
    ("singleToDoublePrecisionPerfRatio", Some("SingleToDoublePrecisionPerfRatio")),
    ("clockInstructionRate", Some("ClockRate")),
    ("cooperativeMultiDeviceLaunch", None),
    ("arch", None),
    ("asicRevision", None),
    ("isLargeBar", None),
    ("hdpMemFlushCntl", None),
];

/// Whether it asks for the size of a workspace that cuSOLVER does not measure in bytes.
fn counts_workspace(name: &str) -> bool {
    let routine = name.strip_prefix("hipsolver").and_then(|rest| rest.strip_suffix("_bufferSize"));
    let others = ["gels", "gesv", "getrs", "potrs", "potrfBatched", "potrsBatched"];
    routine.is_some_and(|routine| {
        !routine.starts_with("DnX") && !others.iter().any(|end| routine.ends_with(end))
    })
}

impl<'a> Porter<'a> {
    /// Whether this calls a function whose float overload differs between the platforms. No header can undo CUDA's.
    fn may_change_precision(&self, token: At<'a>) -> bool {
        let is_overloaded = self
            .overloads(token, Platform::Hip)
            .is_some_and(|needs| needs == Needs::section(Platform::Hip, "overloads"));
        let is_fraction =
            |run: &Run| run.len() == 1 && run.first.kind() == Kind::Number && run.first.text().contains('.');
        is_overloaded
            && token.declaration().is_none()
            && match token.text() {
                "pow" => {
                    !token.arguments().is_some_and(|arguments| arguments.last().is_some_and(is_fraction))
                }
                // Their pointers settle the precision.
                "sincos" | "sincospi" => false,
                _ => true,
            }
    }

    /// True if the token needs nothing from the tables.
    pub(super) fn rules_to_cuda(&mut self, token: At<'a>) -> bool {
        if token.kind() != Kind::Identifier {
            return true;
        }
        if self.has_intrinsics && token.next().is("[") {
            self.unfenced_step(token);
        }
        if self.may_change_precision(token) {
            let message =
                format!("given a float, CUDA may work out {} in another precision than HIP", token.text());
            let advice = "Call the form that ends in f, or cast the argument to double.";
            self.report(token, Finding::warning(Rule::Behaviour, message, advice));
        }
        let arguments = || token.arguments().filter(|_| !token.is_macro_name());
        match token.text() {
            "hipLaunchKernelGGL" if let Some(arguments) = arguments() => self.launch(token, &arguments),
            "HIP_KERNEL_NAME" | "HIP_SYMBOL" if arguments().is_some() => {
                self.edits.replace(token.span().start..token.next().span().end, "");
                self.replace(token.next().partner(), "");
            }
            "HIP_DYNAMIC_SHARED" if let Some([.., ty, name]) = arguments().as_deref() => {
                self.edits.replace(token.span().start..token.next().span().end, "extern __shared__ ");
                self.edits.replace(ty.last().span().end..name.first.span().start, " ");
                self.replace(name.end, if name.end.next().is(";") { "[]" } else { "[];" });
            }
            "__HIP_DEVICE_COMPILE__" => {
                let is_value = token.directive().is_some_and(|name| name.is_any(&["if", "elif"]))
                    && !token.previous().is("defined")
                    && !token.parent().previous().is("defined");
                self.replace(token, if is_value { "defined(__CUDA_ARCH__)" } else { "__CUDA_ARCH__" });
            }
            "__HIP_PLATFORM_NVIDIA__" | "__HIP_PLATFORM_NVCC__" => drop(self.serve(token, token.text())),
            "hipHostMalloc" if arguments().is_some_and(|arguments| arguments.len() == 3) => {
                self.replace(token, "cudaHostAlloc")
            }
            "gcnArchName" if token.is_member_access() => {
                self.replace(token, "name");
                let message = "CUDA has no gcnArchName; the device's name stands in for it";
                self.report(
                    token,
                    Finding::warning(
                        Rule::ComputeCapability,
                        message,
                        "To choose code, test major and minor.",
                    ),
                );
            }
            "maxSharedMemoryPerMultiProcessor" if self.is_property(token) => {
                self.replace(token, "sharedMemPerMultiprocessor")
            }
            name if let Some((_, attribute)) = PROPERTIES.iter().find(|row| row.0 == name)
                && self.is_property(token) =>
            {
                self.property(token, *attribute)
            }
            // nvcc 12 and 13 hand a deduced array among a template's arguments to the host's compiler garbled.
            "array"
                if token.qualifier().is_some_and(|outer| outer.is("std") && outer.previous().is("<"))
                    && token.next().is("{")
                    && token.next().after().is_any(&[">", ","]) =>
            {
                self.replace(token, "to_array(");
                self.edits.insert(token.next().partner().span().end, ")");
            }
            "hipcub" if token.next().is("::") || token.previous().is("namespace") => {
                self.replace(token, "cub")
            }
            "hip" if token.qualifier().is_some_and(|outer| outer.is_any(&["thrust", "system"])) => {
                self.replace(token, "cuda")
            }
            "redden" if token.next().is("::") => {
                let advice = "It stands for inline PTX; take that from the original.";
                self.report(
                    token,
                    Finding::error(Rule::NoCounterpart, "this comes from a port to HIP", advice),
                );
            }
            "asm" | "__asm__" if token.in_device_code() => self.amd_assembly(token),
            name if counts_workspace(name) => {
                let message = format!("{name} gives a number of bytes, and cuSOLVER a number of elements");
                let advice = "Multiply it by the size of an element where the workspace is allocated.";
                self.report(token, Finding::warning(Rule::Behaviour, message, advice));
                return false;
            }
            name if AMD_ONLY.iter().any(|start| name.starts_with(start)) => {
                let advice = "Put it under #ifdef __HIP_PLATFORM_AMD__, with an #else for CUDA.";
                self.report(
                    token,
                    Finding::error(Rule::NoCounterpart, format!("CUDA has no {name}"), advice),
                );
            }
            _ => return false,
        }
        true
    }

    /// Whether it is a field of a variable that was last declared as a `hipDeviceProp_t`.
    fn is_property(&self, field: At<'a>) -> bool {
        const FARTHEST: usize = 20_000;
        let variable = field.previous().previous();
        let earlier = self.syntax.first().up_to(variable).tokens().rev().take(FARTHEST);
        let mut types = earlier.filter(|token| token.is(variable.text())).filter_map(At::declared_type);
        field.is_member_access()
            && !variable.is_member_access()
            && types.next().is_some_and(|ty| ty.is("hipDeviceProp_t"))
    }

    fn property(&mut self, field: At<'a>, attribute: Option<&str>) {
        let variable = field.previous().previous();
        if let Some(attribute) = attribute.filter(|_| !field.next().is("=")) {
            let address = if field.previous().is(".") { "&" } else { "" };
            let call = format!("redden_attribute({address}{}, cudaDevAttr{attribute})", variable.text());
            self.edits.replace(variable.span().start..field.span().end, call);
            self.serve(field, "redden_attribute");
        } else {
            let message = format!("cudaDeviceProp has no {}", field.text());
            let advice = "Put it under #ifdef __HIP_PLATFORM_AMD__.";
            self.report(field, Finding::error(Rule::NoCounterpart, message, advice));
        }
    }

    /// `hipLaunchKernelGGL(kernel, grid, block, bytes, stream, arguments...)`
    fn launch(&mut self, name: At<'a>, arguments: &[Run<'a>]) {
        // A template's arguments have commas too.
        let mut depth = 0;
        let closes_kernel = |run: &Run| {
            depth += run
                .outer()
                .map(|token| i32::from(token.is("<")) - token.text().matches('>').count() as i32)
                .sum::<i32>();
            depth <= 0
        };
        let last = arguments.iter().position(closes_kernel).unwrap_or_default();
        let [kernel, grid, _, _, stream, rest @ ..] = &arguments[last.min(arguments.len())..] else {
            let advice = "Write the launch with <<<grid, block, bytes, stream>>>.";
            return self.report(
                name,
                Finding::error(Rule::Arguments, "cannot tell this launch's arguments apart", advice),
            );
        };
        self.edits.replace(name.span().start..name.next().span().end, "");
        self.join(kernel.end, grid.first, "<<<");
        match rest.first() {
            Some(first) => self.join(stream.end, first.first, ">>>("),
            None => self.replace(stream.end, ">>>()"),
        }
    }

    /// Replaces a comma, and the spaces after it if nothing else comes before the next token.
    fn join(&mut self, comma: At, next: At, text: &str) {
        let gap = &self.syntax.text()[comma.span().end..next.span().start];
        let end = if gap.trim_matches(' ').is_empty() { next.span().start } else { comma.span().end };
        self.edits.replace(comma.span().start..end, text);
    }

    fn amd_assembly(&mut self, keyword: At) {
        let is_amd = |token: At| {
            let code = token.string().unwrap_or_default().trim_start();
            ["v_", "s_", "ds_", "global_", "flat_", "buffer_"].iter().any(|start| code.starts_with(start))
        };
        if keyword.statement().tokens().any(is_amd) {
            let advice = "Write it in C++, or give PTX under #ifdef __HIP_PLATFORM_NVIDIA__.";
            self.report(keyword, Finding::error(Rule::InlineAssembly, "cannot port AMD assembly", advice));
        }
    }

    /// HIP has one status type where CUDA has two, which number their codes alike.
    pub(super) fn driver_status(&mut self, token: At, function: &str) {
        let is_driver = function.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let is_arithmetic = function.starts_with("cuC") && !function.starts_with("cuCtx")
            || function.starts_with("cuFloat")
            || function.starts_with("cuDouble");
        if is_driver && !is_arithmetic && token.arguments().is_some() {
            self.edits.insert(token.span().start, "cudaError_t(");
            self.edits.insert(token.next().partner().span().end, ")");
        }
        if function.starts_with("cuModuleLoad") {
            let message = "CUDA loads PTX or cubins, and only once the device has a context";
            let advice = "Build the module with nvcc -cubin, call cudaFree(0) first, and link with -lcuda.";
            self.report(token, Finding::warning(Rule::RunTimeCode, message, advice));
        }
    }
}
