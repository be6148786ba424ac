//! The numbers that a kernel is given: its parameters, and variables that the host would fill in.

use std::ops::Range;

use redden_sass::{Function, Module, Parameter, SegmentKind, Symbol};

use crate::analysis::{Original, Roles};
use crate::format::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pointer,
    Float(Format),
    Integer,
    Boolean,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// The parameter's number, and the offset among all parameters.
    Parameter(usize, u32),
    /// An offset in constant bank 3.
    Constant(u32),
}

/// One scalar input.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub home: Home,
    pub bytes: u32,
    pub kind: Kind,
    pub roles: Roles,
}

#[derive(Clone)]
pub struct Inputs {
    pub slots: Vec<Slot>,
    /// Arrays in constant bank 3, with the roles of their even and odd words.
    pub tables: Vec<(Range<u32>, [Roles; 2])>,
    /// The slots that are declared as pointers to `bool`.
    pub flags: Vec<usize>,
}

impl Kind {
    /// What a word holds and how many bytes that takes, given the roles of the word and of its partner, if it is
    /// the first of an aligned pair. Roles that passed through shared memory may be another word's too, and a
    /// small integer does less harm as a float than a float does as an index.
    pub fn of(roles: Roles, next: Option<Roles>) -> (Self, u32) {
        let next_is = |role| next.is_some_and(|next| next.any(role));
        if roles.any(Roles::POINTER_LOW) && next_is(Roles::POINTER_HIGH) {
            (Self::Pointer, 8)
        } else if roles.any(Roles::IMAGE) {
            (Self::Image, 4)
        } else if next_is(Roles::F64_HIGH)
            && !roles.any(Roles::INDEX)
            && (roles.any(Roles::F64) || !roles.any(Roles::FLOAT))
        {
            (Self::Float(Format::F64), 8)
        } else if let (Some(format), false) =
            (Format::among(roles.without(Roles::F64)).next(), roles.any(Roles::INDEX))
        {
            (Self::Float(format), 4)
        } else {
            (Self::Integer, if next.is_some_and(Roles::is_upper_half) { 8 } else { 4 })
        }
    }

    /// What a C++ type says, if it is a scalar.
    fn declared(name: &str) -> Option<Self> {
        let words = unqualified(name);
        let is_integer = |word: &&str| ["unsigned", "signed", "char", "short", "int", "long"].contains(word);
        match words[..] {
            [.., last] if last.ends_with(['*', '&']) => Some(Self::Pointer),
            ["float"] => Some(Self::Float(Format::F32)),
            ["double"] => Some(Self::Float(Format::F64)),
            ["bool"] => Some(Self::Boolean),
            _ => words.iter().all(is_integer).then_some(Self::Integer),
        }
    }
}

/// The words and stars of a C++ type, but for its qualifiers.
fn unqualified(name: &str) -> Vec<&str> {
    let parts =
        name.split(' ').flat_map(|word| <[_; 2]>::from(word.split_at(word.trim_end_matches('*').len())));
    parts.filter(|word| !["", "const", "volatile", "restrict"].contains(word)).collect()
}

/// The parameter types in a demangled name, if there are as many as the kernel has parameters.
fn declared_types(function: &Function) -> Option<Vec<String>> {
    let name = function.demangled_name();
    let list = name.strip_suffix(')')?;
    let (mut types, mut depth, mut end) = (Vec::new(), 0, list.len());
    for (at, character) in list.char_indices().rev() {
        match character {
            ')' | '>' | '}' => depth += 1,
            '(' | '<' | '{' if depth > 0 => depth -= 1,
            ',' | '(' if depth == 0 => {
                types.push(list[at + 1..end].trim().to_owned());
                end = at;
                if character == '(' {
                    break;
                }
            }
            _ => {}
        }
    }
    types.reverse();
    (types.len() == function.parameters.len()).then_some(types)
}

/// Whether a variable starts as zeros, so that the host is likely to be what gives it a value.
pub fn is_blank(module: &Module, symbol: &Symbol) -> bool {
    let segment = module.segment(symbol.segment);
    let range = symbol.offset..symbol.offset.saturating_add(symbol.size);
    !symbol.is_literal()
        && segment.bytes.iter().skip(range.start as usize).take(symbol.size as usize).all(|&byte| byte == 0)
        && !segment.relocations.iter().any(|relocation| range.contains(&relocation.offset))
}

impl Inputs {
    pub fn new(module: &Module, original: &Original) -> Self {
        let mut inputs = Self { slots: Vec::new(), tables: Vec::new(), flags: Vec::new() };
        let function = original.function(module);
        let types = declared_types(function);
        for (number, &parameter) in function.parameters.iter().enumerate() {
            let name = types.as_ref().map(|types| types[number].as_str());
            if name.is_some_and(|name| unqualified(name) == ["bool", "*"]) {
                inputs.flags.push(inputs.slots.len());
            }
            let declared = name.and_then(Kind::declared);
            // A byte of unknown type is likely a bool, which compilers read differently unless it is 0 or 1.
            let declared = declared.or((parameter.size == 1).then_some(Kind::Boolean));
            inputs.parameter(module, original, number, parameter, declared);
        }
        let in_bank =
            |symbol: &&Symbol| module.segment(symbol.segment).kind == SegmentKind::Constant { bank: 3 };
        for symbol in module.symbols.iter().filter(in_bank).filter(|symbol| is_blank(module, symbol)) {
            inputs.constant(original, symbol.offset as u32..symbol.offset.saturating_add(symbol.size) as u32);
        }
        inputs
    }

    fn parameter(
        &mut self,
        module: &Module,
        original: &Original,
        number: usize,
        parameter: Parameter,
        declared: Option<Kind>,
    ) {
        let Parameter { offset, size } = parameter;
        let base = module.parameter_base(original.kernel);
        let flow = &original.flow;
        let roles = |at: u32| {
            // A word of an array is used as the words at the same parity before it are.
            let indexed = flow.indexed_constants.range((0, base + (offset & !3))..=(0, base + (at & !3)));
            let alike =
                indexed.filter(|((_, from), _)| from % 8 == at % 8).map(|(_, &roles)| roles).next_back();
            flow.constants.get(&(0, base + (at & !3))).copied().or(alike).unwrap_or_default()
        };
        let home = |at| Home::Parameter(number, at);
        match declared {
            Some(Kind::Integer) if roles(offset).any(Roles::IMAGE) => {}
            Some(kind) if size <= 8 => {
                return self.slots.push(Slot { home: home(offset), bytes: size, kind, roles: roles(offset) });
            }
            _ => {}
        }
        self.words(offset..offset + size, home, roles);
    }

    fn constant(&mut self, original: &Original, range: Range<u32>) {
        let flow = &original.flow;
        let words = || (3, range.start & !3)..(3, range.end.max(range.start));
        let mut indexed: Vec<_> = flow.indexed_constants.range(words()).collect();
        if indexed.is_empty() {
            // Unoptimised code holds the whole address in a register.
            indexed.extend(flow.indexed_constants.range((3, 0)..(3, 8)));
        }
        if !indexed.is_empty() {
            let mut roles = [Roles::NONE; 2];
            indexed.iter().for_each(|&(&(_, at), &uses)| roles[at as usize / 4 % 2] |= uses);
            if let [only, Roles::NONE] | [Roles::NONE, only] = roles {
                roles = [only; 2];
            }
            self.tables.push((range.clone(), roles));
        }
        let first = self.slots.len();
        let direct = |at: u32| flow.constants.get(&(3, at & !3)).copied();
        self.words(range, Home::Constant, |at| direct(at).unwrap_or_default());
        let read = self.slots.split_off(first).into_iter();
        self.slots
            .extend(read.filter(|slot| matches!(slot.home, Home::Constant(at) if direct(at).is_some())));
    }

    /// Splits bytes of unknown type into slots.
    fn words(&mut self, range: Range<u32>, home: impl Fn(u32) -> Home, roles: impl Fn(u32) -> Roles) {
        let mut at = range.start;
        while at < range.end {
            let next = (at.is_multiple_of(8) && at + 8 <= range.end).then(|| roles(at + 4));
            let (kind, bytes) = Kind::of(roles(at), next);
            let bytes = bytes.min(range.end - at);
            self.slots.push(Slot { home: home(at), bytes, kind, roles: roles(at) });
            at += bytes;
        }
    }
}
