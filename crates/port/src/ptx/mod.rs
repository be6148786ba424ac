//! Inline PTX to C++. This module reads the statement and binds its operands; `instructions` gives each its meaning.

mod instructions;

use std::ops::Range;

use self::instructions::{Instruction, Type};
use crate::syntax::{At, Kind, Run};

const LONGEST_STATEMENT: usize = 2000;

pub enum Outcome<'a> {
    /// It is for the host, or for AMD already.
    Keep,
    Edit(Vec<(At<'a>, String)>),
    /// `code` is one statement without its semicolon.
    Rewrite {
        range: Range<usize>,
        code: String,
    },
    Unknown(String),
}

struct Operand<'a> {
    constraint: At<'a>,
    expression: String,
    is_output: bool,
    /// Whether evaluating it twice, or late, could be told.
    has_effects: bool,
}

/// `original` is the file, whose bytes outside ASCII the tokens do not have.
pub fn port<'a>(keyword: At<'a>, original: &[u8]) -> Outcome<'a> {
    let mut open = keyword.next();
    while open.is_any(&["volatile", "__volatile__", "inline"]) {
        open = open.next();
    }
    if !open.is("(") || open.partner().index <= open.index {
        return Outcome::Keep;
    }
    let is_on_device = keyword.in_device_code();
    let tokens = || open.inside().outer().take(LONGEST_STATEMENT);
    let pieces = Vec::from_iter(tokens().take_while(|token| !token.is_any(&[":", "::"])));
    let text = String::from_iter(pieces.iter().filter_map(|piece| piece.string()));
    let text = ["\\n", "\\t", "\\\r\n", "\\\n"].iter().fold(text, |text, escape| text.replace(escape, "\n"));
    let text =
        String::from_iter(text.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), " "]));
    let operands = operands(open.inside(), original);
    let is_literal = pieces.iter().all(|piece| piece.string().is_some());
    if is_literal && text.trim().is_empty() {
        // A barrier for the optimiser, which needs only AMD's name for a register.
        let rename = |operand: &Operand<'a>| {
            (operand.constraint, operand.constraint.text().replace(['r', 'f', 'd', 'l', 'h'], "v"))
        };
        return if is_on_device {
            Outcome::Edit(operands.iter().map(rename).collect())
        } else {
            Outcome::Keep
        };
    }
    let first = text.split([' ', '{', ';']).find(|word| !word.is_empty()).unwrap_or_default();
    let is_amd = first.contains('_') && !first.contains('.');
    if is_amd || !is_on_device && !instructions::is_ptx(first) {
        return Outcome::Keep;
    }
    if !is_literal || open.inside().len() > LONGEST_STATEMENT {
        return Outcome::Unknown("its text is put together by macros, or is too long".into());
    }
    match statement(&text, operands, is_in_kernel(keyword)) {
        Ok(code) => Outcome::Rewrite { range: keyword.span().start..open.partner().span().end, code },
        Err(what) => Outcome::Unknown(what),
    }
}

fn operands<'a>(inside: Run<'a>, original: &[u8]) -> Vec<Operand<'a>> {
    let (mut section, mut operands) = (0, Vec::new());
    for token in inside.outer().take(LONGEST_STATEMENT) {
        section += usize::from(token.is(":")) + 2 * usize::from(token.is("::"));
        if matches!(section, 1 | 2) && token.kind() == Kind::String && token.next().is("(") {
            let (open, close) = (token.next(), token.next().partner());
            let inner =
                String::from_utf8_lossy(&original[open.span().end..close.span().start.max(open.span().end)]);
            let expression = if open.inside().len() == 1 && !token.in_directive() {
                inner.into()
            } else {
                format!("({inner})")
            };
            operands.push(Operand {
                constraint: token,
                expression: expression.replace("\r\n", "\n"),
                is_output: section == 1,
                has_effects: token.in_directive()
                    || open.inside().tokens().any(|inner| {
                        inner.is_any(&["++", "--"])
                            || inner.text().ends_with('=')
                            || inner.is_name() && inner.next().is("(") && !inner.text().ends_with("_cast")
                    }),
            });
        }
    }
    operands
}

/// Whether a `return` here would end the thread.
fn is_in_kernel(token: At) -> bool {
    let is_lambda = |open: At| {
        open.head().outer().any(|part| part.is("[") && !part.previous().is_name() && !part.previous().is("]"))
    };
    let mut blocks = token.ancestors().filter(|open| open.is("{"));
    let function =
        blocks.find(|&open| is_lambda(open) || open.head().mentions(&["__global__", "__device__"]));
    !token.in_directive() && function.is_some_and(|open| open.head().mentions(&["__global__"]))
}

fn statement(text: &str, mut operands: Vec<Operand>, is_in_kernel: bool) -> Result<String, String> {
    let lines = Vec::from_iter(text.split(';').map(without_scopes).filter(|line| !line.is_empty()));
    let mut steps = Vec::new();
    // Each operand is evaluated once, in order. PTX gives it a register of its own, so an output cannot overwrite an input.
    let has_effects = operands.iter().any(|operand| operand.has_effects);
    let copies_inputs = has_effects || lines.len() > 1 || text.contains('{');
    for (number, operand) in operands.iter_mut().enumerate() {
        if if operand.is_output { has_effects } else { copies_inputs } {
            let binding = if operand.is_output { "auto&&" } else { "const auto" };
            steps.push(format!("{binding} ptx_{number} = {}", operand.expression));
            operand.expression = format!("ptx_{number}");
        }
    }
    let mut registers = Vec::new();
    if let Some(first) = lines.iter().find(|line| line.contains(".cc") || instructions::reads_carry(line)) {
        if instructions::reads_carry(first)
            || lines.last().is_some_and(|last| last.contains(".cc")) && lines.len() == 1
        {
            return Err("a carry passes from one asm statement to another".into());
        }
        steps.push("bool ptx_carry = false".into());
    }
    for line in lines {
        if let Some(declaration) = line.strip_prefix(".reg") {
            let (ty, names) = declaration.trim().split_once(' ').ok_or(format!("`{line}`"))?;
            let ty = Type::named(ty.trim_start_matches('.'))
                .filter(|_| !names.contains('<'))
                .ok_or(format!("`{line}`"))?;
            for name in names.split(',').map(str::trim) {
                steps.push(format!("{} {}", ty.name, local(name)));
                registers.push(name);
            }
            continue;
        }
        let bind = |word: &str| bind(word, &operands, &registers);
        let (guard, rest) = match line.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
            Some((guard, rest)) => (bind(guard).map(|test| format!("if ({test}) ")), rest.trim()),
            None => (Some(String::new()), line),
        };
        let (opcode, list) = rest.split_once(' ').unwrap_or((rest, ""));
        if opcode == "exit" && !is_in_kernel {
            return Err("`exit` outside a kernel's own body, where no `return` can stand for it".into());
        }
        let groups =
            groups(list).into_iter().map(|group| group.into_iter().map(bind).collect::<Option<Vec<_>>>());
        let code =
            groups.collect::<Option<Vec<_>>>().and_then(|operands| Instruction::new(opcode, operands).code());
        steps.push(guard.zip(code).map(|(guard, code)| guard + &code).ok_or(format!("`{line}`"))?);
    }
    Ok(match &steps[..] {
        [only] if !only.starts_with("if ") => only.clone(),
        _ => format!("do {{ {}; }} while (0)", steps.join("; ")),
    })
}

/// Braces at the start of an instruction open or close a scope; later ones hold vectors.
fn without_scopes(line: &str) -> &str {
    line.trim_start_matches(['{', '}', ' ', '\t']).trim_end()
}

fn local(name: &str) -> String {
    format!("ptx_{}_", name.replace(['%', '$'], ""))
}

/// The operands, each a list so that `{a, b}` can be one.
fn groups(list: &str) -> Vec<Vec<&str>> {
    let (mut groups, mut is_open) = (Vec::<Vec<&str>>::new(), false);
    for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        let bare = word.trim_matches(['{', '}', ' ']);
        match groups.last_mut() {
            Some(group) if is_open => group.push(bare),
            _ => groups.push(vec![bare]),
        }
        is_open = (is_open || word.starts_with('{')) && !word.ends_with('}');
    }
    groups
}

/// The C++ for one word of an operand.
fn bind(word: &str, operands: &[Operand], registers: &[&str]) -> Option<String> {
    let bind = |word: &str| bind(word.trim(), operands, registers);
    if let Some(address) = word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return match address.split_once('+') {
            Some((base, offset)) => Some(format!("((char*){} + {})", bind(base)?, bind(offset)?)),
            None => bind(address),
        };
    }
    if let Some(negated) = word.strip_prefix('!') {
        return Some(format!("!{}", bind(negated)?));
    }
    if registers.iter().any(|name| name.trim_start_matches('%') == word.trim_start_matches('%')) {
        return Some(local(word));
    }
    if let Some(name) = word.strip_prefix('%') {
        return match name.parse::<usize>() {
            Ok(number) => Some(operands.get(number)?.expression.clone()),
            Err(_) => instructions::special_register(name.trim_start_matches('%')),
        };
    }
    let digits = word.strip_prefix('-').unwrap_or(word);
    match digits.get(..2).map(str::to_ascii_lowercase).as_deref() {
        _ if !digits.starts_with(|c: char| c.is_ascii_digit())
            || !digits.chars().all(|c| c.is_ascii_alphanumeric() || c == '.') =>
        {
            None
        }
        Some("0f") => Some(format!("redden::as<float>(0x{}u)", &digits[2..])),
        Some("0d") => Some(format!("redden::as<double>(0x{}ull)", &digits[2..])),
        _ => Some(word.into()),
    }
}
