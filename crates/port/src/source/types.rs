//! Types that port by name, and are of another kind in HIP.

use super::Porter;
use super::to_hip::REACH_IN_TOKENS;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::At;

impl<'a> Porter<'a> {
    /// CUDA's device pointers are integers, and HIP's are `void*`.
    pub(super) fn device_pointer(&mut self, ty: At<'a>) {
        let Some(body) = ty.function_body().or(Some(ty.parent().after()).filter(|open| open.is("{"))) else {
            return;
        };
        let declaration = ty.next().up_to(ty.parent().partner()).outer().take(REACH_IN_TOKENS);
        let is_declared = |name: &At| {
            name.is_name() && (name.index == ty.index + 1 || name.previous().is(",") && ty.parent().is("{"))
        };
        let names =
            Vec::from_iter(declaration.take_while(|token| !token.is(";")).filter(is_declared).map(At::text));
        for name in ty.up_to(body.partner()).tokens().take(50 * REACH_IN_TOKENS) {
            if !names.contains(&name.text()) || name.is_member_access() || name.previous().is_any(&["&", ")"])
            {
                continue;
            }
            if name.next().is_any(&["+", "-"]) || name.previous().is("-") {
                self.replace(name, format!("(char*){}", name.text()));
            } else if name.next().is_any(&["+=", "-=", "%", "&", "|"]) {
                let message = format!("{} is a pointer in HIP, not an integer", name.text());
                self.report(name, Finding::error(Rule::Arguments, message, "Cast it to char* or uintptr_t."));
            }
        }
    }

    /// CUDA's textures and surfaces are integers, and HIP's are pointers.
    pub(super) fn opaque_handle(&mut self, ty: At<'a>) {
        let is_arithmetic = |token: At| token.next().is_any(&["&", "|", ">>", "<<", "+", "^"]);
        let is_cast = ty.previous().is("(")
            && ty.next().is(")")
            && ty.parent().parent().is("(")
            && is_arithmetic(ty.parent().parent().partner());
        let scope = if ty.parent().is("(") {
            ty.parent().after().statement()
        } else {
            ty.up_to(ty.parent().partner())
        };
        let mut uses = scope
            .tokens()
            .take(10 * REACH_IN_TOKENS)
            .filter(|name| ty.next().is_name() && name.is(ty.next().text()));
        if is_cast || uses.any(is_arithmetic) {
            let message = format!("a {} is a pointer in HIP, not an integer", ty.text());
            self.report(ty, Finding::error(Rule::Arguments, message, "Cast it to and from uintptr_t."));
        }
    }

    /// HIP has the fields of these structures in another order.
    pub(super) fn fields_in_order(&mut self, ty: At<'a>) {
        let after_name = if ty.next().is_name() { ty.next().next() } else { ty.next() };
        let open = if after_name.is("=") { after_name.next() } else { after_name };
        if open.is("{") && open.inside().len() > 1 && !open.next().is(".") {
            let stand_in = ty.text().replace("cuda", "redden::");
            if ty.next().is("{") {
                self.replace(ty, &stand_in);
            } else {
                self.edits.insert(
                    open.span().start,
                    if after_name.is("=") { stand_in.clone() } else { format!(" = {stand_in}") },
                );
            }
            self.serve(ty, &stand_in);
        }
    }

    /// Both of CUDA's status types become `hipError_t`.
    pub(super) fn merged_overload(&mut self, ty: At<'a>) {
        let function = ty.parent().previous();
        if !ty.parent().is("(")
            || !ty.parent().after().is("{")
            || !function.is_name()
            || function.declared_type().is_none()
        {
            return;
        }
        let same_type = |token: At<'a>| {
            if token.is_any(&["cudaError_t", "cudaError"]) { "CUresult" } else { token.text() }
        };
        let types = |open: At<'a>| {
            Vec::from_iter(open.inside().split(",").into_iter().map(|run| same_type(run.first)))
        };
        let ours = types(ty.parent());
        if self
            .clues
            .status_handlers
            .iter()
            .any(|other| other.is(function.text()) && types(other.next()) == ours)
        {
            let message = format!(
                "the overloads of {} for cudaError_t and CUresult become the same function",
                function.text()
            );
            let head = function.head();
            // A template may have the parameters of a plain function, which is then preferred.
            let finding =
                if head.mentions(&["template", "extern", "virtual"]) || function.qualifier().is_some() {
                    Finding::error(Rule::Collision, message, "Delete one of them.")
                } else {
                    self.edits.insert(head.first.span().start, "template <class = void> ");
                    Finding::warning(Rule::Collision, message, "This one is no longer called; delete it.")
                };
            self.report(function, finding);
        }
    }
}
