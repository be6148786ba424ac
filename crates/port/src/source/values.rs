//! What tokens show of a value: whether it is an integer, and whether it differs between lanes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{At, Kind, Run, Syntax};

/// Longer expressions and functions are not read to their end.
const LONGEST_EXPRESSION: usize = 200;
const LONGEST_FUNCTION: usize = 20_000;

const BUILT_IN_VARIABLES: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];
const INTEGER_WORDS: [&str; 10] =
    ["char", "short", "int", "long", "signed", "unsigned", "uint", "ulong", "size_t", "ptrdiff_t"];
const FLOAT_FUNCTIONS: [&str; 11] =
    ["floor", "ceil", "round", "rint", "trunc", "sqrt", "exp", "exp2", "log", "log2", "pow"];

/// In the order in which one operand decides for a whole expression.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Integer,
    Unknown,
    Float,
}

pub fn is_integer_type(word: At) -> bool {
    let sized =
        word.text().trim_start_matches('u').strip_prefix("int").and_then(|rest| rest.strip_suffix("_t"));
    word.is_any(&INTEGER_WORDS) || sized.is_some()
}

/// The type of the name that is declared here, also in a list such as `int a, b`.
pub fn type_of(name: At<'_>) -> Option<At<'_>> {
    if !name.is_name() || !name.next().is_any(&[";", "=", ",", "(", ")", "[", "{", ":"]) {
        return None;
    }
    let is_listed = name.previous().is(",") || name.previous().is("*") && name.previous().previous().is(",");
    let first = || name.head().outer().filter(|word| word.is_name()).find_map(At::declared_type);
    let is_statement = || name.parent().is("{") || name.parent().previous().is("for");
    name.declared_type().or_else(|| (is_listed && is_statement()).then(first).flatten())
}

/// What each name of a file is, if all its declarations agree.
#[derive(Default)]
pub struct Numbers<'a>(FxHashMap<&'a str, Number>);

impl<'a> Numbers<'a> {
    pub fn of(syntax: &'a Syntax) -> Self {
        let mut numbers = FxHashMap::from_iter(["warpSize", "sizeof"].map(|name| (name, Number::Integer)));
        for name in syntax.all().filter(|token| token.is_name()) {
            let number = match type_of(name) {
                _ if name.is_macro_name() && name.next().integer().is_some() => Number::Integer,
                None => continue,
                Some(ty) if is_integer_type(ty) || ty.is("bool") => Number::Integer,
                Some(ty) if ty.is_any(&["float", "double"]) => Number::Float,
                Some(_) => Number::Unknown,
            };
            let known = numbers.entry(name.text()).or_insert(number);
            *known = if *known == number { number } else { Number::Unknown };
        }
        Self(numbers)
    }

    pub fn kind(&self, expression: Run) -> Number {
        if expression.len() > LONGEST_EXPRESSION {
            return Number::Unknown;
        }
        expression.outer().map(|token| self.operand(token)).max().unwrap_or(Number::Unknown)
    }

    fn operand(&self, token: At) -> Number {
        let text = token.text();
        match token.kind() {
            Kind::Number if token.integer().is_none() && text.contains(['.', 'e', 'E']) => Number::Float,
            Kind::Open if token.is("(") && (!token.previous().is_name() || token.previous().is("return")) => {
                self.kind(token.inside())
            }
            // The member decides.
            Kind::Identifier if token.next().is_any(&[".", "->", "::"]) => Number::Integer,
            Kind::Identifier if token.is_member_access() => match token.previous().previous() {
                variable if variable.is_any(&BUILT_IN_VARIABLES) => Number::Integer,
                _ => Number::Unknown,
            },
            Kind::Identifier if is_integer_type(token) => Number::Integer,
            Kind::Identifier
                if FLOAT_FUNCTIONS.contains(&text.trim_end_matches('f')) && token.next().is("(") =>
            {
                Number::Float
            }
            Kind::Identifier if token.in_directive() => Number::Unknown,
            Kind::Identifier => self.0.get(text).copied().unwrap_or(Number::Unknown),
            _ => Number::Integer,
        }
    }
}

/// The names in one function whose values come from a lane's index.
#[derive(Default)]
pub struct Divergent<'a>(FxHashSet<&'a str>);

impl<'a> Divergent<'a> {
    /// As they stand at `token`.
    pub fn before(token: At<'a>) -> Self {
        Self::default().up_to(token)
    }

    /// The same, if lanes may have given the function different arguments.
    pub fn at_worst(token: At<'a>) -> Self {
        let head = token.function_body().map(At::head).filter(|head| !head.mentions(&["__global__"]));
        let lists = head.into_iter().flat_map(Run::outer).filter(|open| open.is("("));
        let parameters = lists.flat_map(|open| open.inside().outer()).filter(|&name| type_of(name).is_some());
        Self(parameters.map(At::text).collect()).up_to(token)
    }

    fn up_to(self, token: At<'a>) -> Self {
        let (mut divergent, body) = (self, token.function_body().unwrap_or(token));
        let is_assignment = |sign: &At| sign.is_any(&["=", "+=", "-=", "*=", "|=", "&=", "^="]);
        for sign in body.up_to(token).tokens().take(LONGEST_FUNCTION).filter(is_assignment) {
            let mut rest = sign.up_to(sign.parent().partner()).outer().take(LONGEST_EXPRESSION);
            let end = rest.find(|end| end.is_any(&[";", ","])).unwrap_or(sign.parent().partner());
            if sign.previous().is_name() && divergent.holds(sign.next().up_to(end)) {
                divergent.0.insert(sign.previous().text());
            }
        }
        divergent
    }

    /// Whether it seems to differ between the lanes of a warp.
    pub fn holds(&self, expression: Run) -> bool {
        let mut tokens = expression.tokens().take(LONGEST_EXPRESSION);
        let is_lane = |name: At| {
            name.is("threadIdx")
                || name.is_any(&["tid", "thread_rank", "atomicAdd", "atomicInc", "atomicCAS", "atomicExch"])
                || name.text().starts_with("lane")
                || self.0.contains(name.text()) && !name.is_member_access()
        };
        // `threadIdx.x / 32` is no sign of a whole warp, since a block's rows may be of any length.
        let is_per_warp =
            |token: At| token.is_any(&["__shfl_sync", "__ballot_sync", "__any_sync", "__all_sync"]);
        tokens.clone().any(is_lane) && !tokens.any(is_per_warp)
    }
}
