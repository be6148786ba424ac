//! Chat messages, as ShareGPT's files and the model providers' interfaces spell them.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    User,
    Model,
    /// Instructions and the results of tools.
    Other,
}

/// The keys for who speaks and for what is said, and the name of the model.
const STYLES: [[&str; 3]; 2] = [["from", "value", "gpt"], ["role", "content", "assistant"]];

fn style(turn: &Value) -> Option<[&'static str; 3]> {
    STYLES.into_iter().find(|[who, ..]| turn[who].is_string())
}

/// A value that is not what was expected, in a few words.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Object(fields) => format!(
            "an object with the keys {:.200}",
            Vec::from_iter(fields.keys().map(String::as_str)).join(", ")
        ),
        Value::Array(_) => "a list".into(),
        Value::String(_) => "text".into(),
        other => other.to_string(),
    }
}

fn speaker(turn: &Value) -> Result<Speaker> {
    let Some([who, ..]) = style(turn) else {
        bail!("a turn is {}; it needs role and content, or from and value", describe(turn));
    };
    Ok(match turn[who].as_str().unwrap_or_default().to_lowercase().as_str() {
        "human" | "user" => Speaker::User,
        "gpt" | "assistant" | "model" => Speaker::Model,
        "system" | "developer" | "tool" | "function" | "observation" | "function_call" => Speaker::Other,
        other => bail!("a turn is from `{other:.100}`; name its speaker user, assistant or system"),
    })
}

fn is_part(value: &Value) -> bool {
    style(value).is_none() && value["type"].is_string()
}

/// Text, or a list of parts. A model's thoughts and calls of tools are no part of its answer.
fn text(content: &Value) -> Result<Cow<'_, str>> {
    match content {
        Value::Null => Ok("".into()),
        Value::String(text) => Ok(text.into()),
        Value::Array(parts) => Ok(parts.iter().map(text).collect::<Result<String>>()?.into()),
        _ => match (content["type"].as_str(), content["text"].as_str()) {
            (Some("thinking" | "redacted_thinking" | "reasoning" | "tool_use" | "refusal"), _) => {
                Ok("".into())
            }
            (_, Some(text)) => Ok(text.into()),
            _ => bail!(
                "a message's content is {}; it should be text, or parts that have text",
                describe(content)
            ),
        },
    }
}

fn said(turn: &Value) -> Result<Cow<'_, str>> {
    match STYLES.iter().filter_map(|[_, what, _]| turn.get(what)).max_by_key(|content| !content.is_null()) {
        Some(content) => text(content),
        None if turn.get("text").is_some() || is_part(turn) => text(turn),
        None => bail!("a message is {}; it needs content or value", describe(turn)),
    }
}

/// What a speaker first says in a conversation, or nothing.
pub fn first_turn(conversation: &Value, wanted: Speaker) -> Result<Cow<'_, str>> {
    let turns = match conversation {
        Value::Null => &[][..],
        Value::Array(turns) => turns,
        other => bail!("it is {}, not a list of turns", describe(other)),
    };
    let speakers = turns.iter().map(speaker).collect::<Result<Vec<_>>>()?;
    speakers
        .iter()
        .position(|&speaker| speaker == wanted)
        .map_or(Ok("".into()), |position| said(&turns[position]))
}

/// An answer is text or a message. A cell may hold a list of those, and of a conversation only the model's turns count.
pub fn answers(cell: &Value) -> Result<Vec<Cow<'_, str>>> {
    match cell {
        Value::Array(parts) if parts.iter().any(is_part) => Ok(vec![text(cell)?]),
        Value::Array(items) => Ok(items.iter().map(answers).collect::<Result<Vec<_>>>()?.concat()),
        Value::Object(_) if style(cell).is_some() && speaker(cell)? != Speaker::Model => Ok(Vec::new()),
        Value::Object(_) => Ok(vec![said(cell)?]),
        Value::Null | Value::String(_) => Ok(vec![text(cell)?]),
        other => bail!("it is {other}, not text or a message"),
    }
}

/// Replaces the model's first turn, or adds one, in the style of the question. Without a question it does nothing.
pub fn set_answer(conversation: &mut Value, answer: &str) {
    let Value::Array(turns) = conversation else { return };
    let position =
        |wanted| turns.iter().position(|turn| speaker(turn).is_ok_and(|speaker| speaker == wanted));
    let (question, old) = (position(Speaker::User), position(Speaker::Model));
    let Some(like) = old.or(question).map(|position| &turns[position]) else { return };
    let [who, what, model] = style(like).unwrap_or(STYLES[0]);
    let content =
        if like[what].is_array() { json!([{ "type": "text", "text": answer }]) } else { answer.into() };
    match old {
        Some(position) => turns[position][what] = content,
        None => turns.push(json!({ who: model, what: content })),
    }
}
