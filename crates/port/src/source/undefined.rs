//! What C++ leaves undefined, NVIDIA's GPUs define, and CUDA programs count on: casts from floats that are out of
//! range, shifts by the whole width, and a variable that only some lanes have set.

use super::Porter;
use super::values::{Number, is_integer_type, type_of};
use crate::syntax::{At, Kind, Run, Scope};

/// Longer operands, and functions, are not read to their end.
const LONGEST_OPERAND: usize = 200;
const LONGEST_FUNCTION: usize = 4000;
/// The halves of a rotation are no further apart.
const ROTATION: usize = 24;
/// Binary operators that bind no tighter than a shift, and what else ends its count.
const AFTER_COUNT: [&str; 16] =
    ["<<", ">>", "<", ">", "<=", ">=", "==", "!=", "^", "|", "&&", "||", "?", ":", ",", ";"];

fn is_operand_end(token: At) -> bool {
    matches!(token.kind(), Kind::Identifier | Kind::Number | Kind::Character | Kind::Close)
        && !token.is("return")
}

/// Whether it spells an integer type, such as `unsigned long long` or `std::size_t`.
fn is_integer(ty: Run) -> bool {
    (1..=4).contains(&ty.len())
        && is_integer_type(ty.last())
        && ty.tokens().all(|word| is_integer_type(word) || word.is_any(&["std", "::"]))
}

/// The unary expression that starts here.
fn unary(first: At) -> Run {
    let mut last = first;
    while last.is_any(&["-", "+", "*", "&", "~", "!", "::", "++", "--"]) {
        last = last.next();
    }
    let mut end = last.after();
    while end.is_any(&["(", "[", ".", "->", "::"])
        || end.is_name() && end.previous().is_any(&[".", "->", "::", ")"])
    {
        end = end.after();
    }
    first.up_to(end)
}

/// From `first` up to the first end that is in no bracket, or to the end of the brackets around it.
fn up_to_any<'a>(first: At<'a>, is_end: impl Fn(At) -> bool) -> Option<Run<'a>> {
    let tokens = std::iter::successors(Some(first), |token| Some(token.after()));
    let closes =
        |token: At| matches!(token.kind(), Kind::Close | Kind::LineEnd | Kind::Directive | Kind::Edge);
    let end = tokens.take(LONGEST_OPERAND).find(|&token| closes(token) || is_end(token))?;
    (end.index > first.index && end.kind() != Kind::Directive).then(|| first.up_to(end))
}

/// Whether this `>>` closes two lists of template arguments, or a launch.
fn closes_brackets(sign: At) -> bool {
    let mut open = 0;
    for token in sign.head().outer() {
        open = match token.text() {
            "<" => open + 1,
            "<<<" => 3,
            ">" => 0.max(open - 1),
            ">>" => 0.max(open - 2),
            "&&" | "||" | "?"
                if !sign.head().mentions(&["template"]) && !sign.next().is_any(&["::", "("]) =>
            {
                0
            }
            _ => open,
        };
    }
    open >= 2 || sign.next().is(">")
}

/// Whether a count is a number, or is masked to less than 32.
fn is_short(count: Run) -> bool {
    let inner = if count.first.is("(") && count.first.after().index == count.end.index {
        count.first.inside()
    } else {
        count
    };
    let bound = inner.last().integer().filter(|_| !inner.outer().any(|token| token.is_any(&["|", "^", "?"])));
    match inner.last().previous().text() {
        _ if inner.len() == 1 => bound.is_some(),
        "&" => bound.is_some_and(|mask| mask < 32),
        "%" => inner.outer().count() == 3 && bound.is_some_and(|modulus| modulus <= 32),
        _ => false,
    }
}

/// Whether it is half of `x << n | x >> (32 - n)`. Both compilers make one rotation of that, whatever `n` is.
fn is_rotation(sign: At) -> bool {
    fn shifted(sign: At) -> Run {
        let start = sign.previous().partner();
        if start.is("[") { start.previous() } else { start }.up_to(sign)
    }
    let is_other_half = |other: At| {
        let width = |sign: At| sign.next().is("(") && matches!(sign.next().next().integer(), Some(32 | 64));
        let (first, second) = if other.index < sign.index { (other, sign) } else { (sign, other) };
        other.is(if sign.is("<<") { ">>" } else { "<<" })
            && shifted(other).same_as(shifted(sign))
            && (width(sign) || width(other))
            && first.up_to(second).mentions(&["|"])
            && !first.up_to(second).mentions(&[";", ","])
    };
    let start = (0..ROTATION).fold(sign, |token, _| token.previous());
    std::iter::successors(Some(start), |token| Some(token.next())).take(2 * ROTATION).any(is_other_half)
}

impl<'a> Porter<'a> {
    pub(super) fn undefined(&mut self, token: At<'a>) {
        match token.text() {
            "<<" | ">>" | "<<=" | ">>=" if self.may_run_on_device(token) => self.shift(token),
            "(" if is_integer(token.inside()) && self.may_run_on_device(token) => self.cast(token),
            "static_cast" if self.may_run_on_device(token) => self.named_cast(token),
            "=" if self.may_run_on_device(token) => self.initialiser(token),
            ";" | "," => self.unset_variable(token.previous()),
            _ if token.is_name()
                && token.next().is("(")
                && is_integer_type(token)
                && self.may_run_on_device(token) =>
            {
                self.functional_cast(token);
            }
            _ => {}
        }
    }

    /// Whether it is in a function for the device, or in a macro with parameters that one may use.
    fn may_run_on_device(&self, token: At) -> bool {
        let is_in_function = token.ancestors().any(|open| self.clues.device_bodies.contains(&open.index));
        let Some(directive) = token.directive() else { return is_in_function };
        let (name, text) = (directive.next(), directive.previous().inside());
        let prints = |word: At| {
            word.kind() == Kind::String || word.is_any(&["std", "cout", "cerr", "endl", "##", "#"])
        };
        directive.is("define")
            && name.next().is("(")
            && name.next().span().start == name.span().end
            && token.index > name.next().partner().index
            && (is_in_function || self.clues.device_macros.contains(name.text()))
            && !text.tokens().take(LONGEST_FUNCTION).any(prints)
    }

    fn wrap(&mut self, run: Run<'a>, opening: &str) {
        self.edits.insert(run.first.span().start, opening);
        self.edits.insert(run.last().span().end, ")");
    }

    fn shift(&mut self, sign: At<'a>) {
        let first = sign.next();
        if !is_operand_end(sign.previous())
            || sign.previous().is("operator")
            || first.is_any(&["REDDEN_SHIFT", "<"])
            || sign.is(">>") && closes_brackets(sign)
        {
            return;
        }
        let in_cast = |token: At| {
            let mut earlier = first.up_to(token).outer().filter(|word| word.is_any(&["<", ">"])).last();
            earlier.take_if(|open| open.is("<")).is_some() || token.previous().text().ends_with("_cast")
        };
        let ends_count = |token: At| match token.text() {
            _ if sign.text().ends_with('=') => token.is_any(&[";", ",", ":"]),
            "<" | ">" if in_cast(token) => false,
            "&" => is_operand_end(token.previous()),
            _ => token.is_any(&AFTER_COUNT),
        };
        let Some(count) = up_to_any(first, ends_count) else { return };
        // The `<` may open a template's arguments.
        let is_cut = count.end.is_any(&["<", ","]) && count.mentions(&["<"])
            || count.end.is("<") && self.numbers.kind(count.last().up_to(count.end)) != Number::Integer;
        if !is_short(count) && !is_cut && !is_rotation(sign) && is_operand_end(count.last()) {
            self.wrap(count, "REDDEN_SHIFT(");
            self.serve(sign, "REDDEN_SHIFT");
        }
    }

    fn spell_cast(&mut self, whole: Run<'a>, ty: Run<'a>) {
        let name = &self.syntax.text()[ty.first.span().start..ty.last().span().end];
        self.edits.replace(whole.first.span().start..whole.last().span().end, format!("REDDEN_CAST({name})"));
        // As in `return(int)x`.
        if whole.first.previous().is_name() && whole.first.previous().span().end == whole.first.span().start {
            self.edits.insert(whole.first.span().start, " ");
        }
        self.serve(whole.first, "REDDEN_CAST");
    }

    fn cast(&mut self, open: At<'a>) {
        let (before, first) = (open.previous(), open.after());
        let is_call =
            before.is_name() && !before.is_any(&["return", "else"]) && !before.previous().is("define");
        let is_operand =
            is_operand_end(first) && first.kind() != Kind::Close || first.is_any(&["(", "-", "+", "*", "::"]);
        let is_parameters = before.is(")") && before.partner().next().is("*")
            || first.is_any(&["const", "noexcept", "mutable"]);
        if !is_call && is_operand && !is_parameters && self.numbers.kind(unary(first)) != Number::Integer {
            self.spell_cast(open.up_to(first), open.inside());
        }
    }

    fn named_cast(&mut self, keyword: At<'a>) {
        let Some(ty) = up_to_any(keyword.next().next(), |token| token.is(">")) else { return };
        let open = ty.end.next();
        if is_integer(ty) && open.is("(") && self.numbers.kind(open.inside()) != Number::Integer {
            self.spell_cast(keyword.up_to(open), ty);
        }
    }

    fn functional_cast(&mut self, ty: At<'a>) {
        let is_expression = !is_operand_end(ty.previous()) && !ty.previous().is_any(&["::", ";", "{", "<"]);
        if is_expression && self.numbers.kind(ty.next().inside()) == Number::Float {
            self.spell_cast(ty.up_to(ty.next()), ty.up_to(ty.next()));
        }
    }

    /// AMD's instructions clamp to 32 bits by themselves, so only a wider variable needs a cast added.
    fn initialiser(&mut self, sign: At<'a>) {
        let (name, head) = (sign.previous(), sign.previous().head());
        let ty = if head.first.is("const") { head.first.next().up_to(name) } else { head };
        let is_wide = is_integer(ty) && ty.mentions(&["long", "size_t", "int64_t", "uint64_t", "ptrdiff_t"]);
        if is_wide
            && let Some(value) = up_to_any(sign.next(), |token| token.is_any(&[";", ","]))
            && self.numbers.kind(value) == Number::Float
            && !value
                .outer()
                .any(|token| token.is_any(&["REDDEN_CAST", "{", "<"]) || is_integer(token.inside()))
        {
            let name = &self.syntax.text()[ty.first.span().start..ty.last().span().end];
            self.wrap(value, &format!("REDDEN_CAST({name})("));
            self.serve(sign, "REDDEN_CAST");
        }
    }

    /// clang takes it that a variable is set before it is passed on, and drops the `if` around the setting.
    fn unset_variable(&mut self, name: At<'a>) {
        let block = name.parent();
        let is_plain_local = block.is("{")
            && name.is_name()
            && !name.in_directive()
            && type_of(name).is_some()
            && !matches!(name.declaration(), Some(Scope::Member { .. }))
            && !name.head().mentions(&["__shared__", "extern", "static", "typedef"])
            && self.may_run_on_device(name);
        let rest = || name.next().up_to(block.partner()).tokens().take(LONGEST_FUNCTION);
        let mut uses = rest().filter(|token| token.is(name.text()) && !token.is_member_access());
        let is_guard = |start: At| {
            let is_if = start.previous().is(")") && start.previous().partner().previous().is("if");
            is_if && start.index > name.index && !start.statement().end.is("else")
        };
        let is_set_under_if =
            |first: At| first.next().is("=") && (is_guard(first) || first.ancestors().any(is_guard));
        // A jump must not pass an initialisation.
        let has_jumps = || {
            block.previous().partner().previous().is("switch")
                || rest().any(|token| token.next().is(":") && token.previous().is_any(&[";", "{", "}"]))
        };
        if is_plain_local
            && uses.next().is_some_and(is_set_under_if)
            && uses.any(|later| {
                later.parent().is("(")
                    && later.parent().previous().is_name()
                    && later.next().is_any(&[",", ")"])
            })
            && !has_jumps()
        {
            self.edits.insert(name.span().end, "{}");
        }
    }
}
