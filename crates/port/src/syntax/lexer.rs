//! C++'s preprocessing tokens. Any text lexes: what is left open runs to the end of its line, or of the file.

use logos::{Lexer, Logos, Skip};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0b\x0c]+|\\[ \t]*(\r\n|\n|\r)")]
pub enum Kind {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Identifier,
    #[regex(r"\.?[0-9]", rest_of_number)]
    Number,
    #[regex(r#"(u8|u|U|L)?""#, |lexer| rest_of_line(lexer, Some(b'"')))]
    #[regex(r#"(u8|u|U|L)?R""#, rest_of_raw_string)]
    String,
    #[regex(r"(u8|u|U|L)?'", |lexer| rest_of_line(lexer, Some(b'\'')))]
    Character,
    #[regex(r"::|->|##|<<<|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%&|^!=<>]=")]
    #[regex(r"[-+*/%&|^!=<>~?:;,.#]")]
    Punctuation,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    /// Kept only where it ends a directive.
    #[regex(r"[\r\n]")]
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    LineEnd,
    /// The `#` that begins a directive.
    Directive,
    /// Before the first token, and after the last.
    Edge,
}

fn rest_of_number(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder().as_bytes();
    let continues = |at: usize| match rest[at] {
        b'+' | b'-' => at > 0 && b"eEpP".contains(&rest[at - 1]),
        b'\'' => rest.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    lexer.bump((0..rest.len()).take_while(|&at| continues(at)).count());
}

/// Takes all up to the closing `quote`, or else to the end of the logical line.
fn rest_of_line(lexer: &mut Lexer<Kind>, quote: Option<u8>) {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    loop {
        at += match rest[at..] {
            [] | [b'\r' | b'\n', ..] => break,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\r' | b'\n', ..] => 2,
            [b'\\', _, ..] if quote.is_some() => 2,
            [byte, ..] if Some(byte) == quote => return lexer.bump(at + 1),
            _ => 1,
        };
    }
    lexer.bump(at);
}

fn through(lexer: &mut Lexer<Kind>, end: &str) {
    let rest = lexer.remainder();
    lexer.bump(memchr::memmem::find(rest.as_bytes(), end.as_bytes()).map_or(rest.len(), |at| at + end.len()));
}

fn rest_of_raw_string(lexer: &mut Lexer<Kind>) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = lexer.remainder();
    match rest.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(') {
        Some(length) => through(lexer, &format!("){}\"", &rest[..length])),
        None => rest_of_line(lexer, Some(b'"')),
    }
}

fn line_comment(lexer: &mut Lexer<Kind>) -> Skip {
    rest_of_line(lexer, None);
    Skip
}

fn block_comment(lexer: &mut Lexer<Kind>) -> Skip {
    through(lexer, "*/");
    Skip
}
