//! Code that counts on NVIDIA's scheduling of each lane by itself. An AMD wave runs one side of a branch, or one loop,
//! to its end while the other lanes are held. These rules go by the look of the code, and prove nothing.

use super::Porter;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::{At, Run};

/// Longer conditions and arms are not read to their end.
const LONGEST: usize = 400;
const OVERRULE: &str =
    "If it is safe, say `// redden: checked` on this line. `redden run` runs the CUDA build as it is.";

/// Whether it seems to differ between the lanes of a warp.
fn names_lane(condition: Run) -> bool {
    let is_lane =
        |name: &str| matches!(name, "threadIdx" | "tid" | "thread_rank") || name.starts_with("lane");
    condition.tokens().take(LONGEST).any(|token| is_lane(token.text()))
}

/// Whether an `if` around it lets one lane through, as `if (threadIdx.x == 0)` does.
fn has_one_lane(token: At) -> bool {
    let picks_one = |start: At| {
        let condition = start.previous().partner();
        let test = condition.inside();
        condition.previous().is("if")
            && names_lane(test)
            && !test.mentions(&["%", "&", "||"])
            && test.last().previous().is("==")
    };
    picks_one(token) || token.ancestors().any(picks_one)
}

/// The masks of the warp functions that it calls.
fn masks(arm: Run) -> impl Iterator<Item = Run> {
    let is_meeting =
        |name: &At| name.text().starts_with("__") && name.text().ends_with("_sync") || name.is("__syncwarp");
    arm.tokens()
        .take(LONGEST)
        .filter(is_meeting)
        .filter_map(|name| Some(name.arguments()?.first().copied().unwrap_or(name.next().inside())))
}

impl<'a> Porter<'a> {
    pub(super) fn lockstep(&mut self, keyword: At<'a>) {
        let open = keyword.next();
        if !open.is("(") || open.inside().len() > LONGEST {
            return;
        }
        let (condition, body) = (open.inside(), open.after().statement());
        let message = if keyword.is("while") && is_wait(keyword, condition, body) {
            "this loop waits for another thread, and hangs on AMD GPUs if that is in the same wave"
        } else if keyword.is("if")
            && body.end.is("else")
            && names_lane(condition)
            && arms_meet(body, body.end.next().statement())
        {
            "lanes meet from both arms of this branch, which AMD GPUs run one after the other"
        } else {
            return;
        };
        if keyword.in_device_code() {
            let advice = format!("Let one lane wait, or move the meeting out of the branch. {OVERRULE}");
            self.report(keyword, Finding::error(Rule::Lockstep, message, advice));
        }
    }
}

fn arms_meet(one: Run, other: Run) -> bool {
    masks(one)
        .any(|mask| !mask.mentions(&["__activemask"]) && masks(other).any(|theirs| theirs.same_as(mask)))
}

/// A loop that does nothing but test, and not one that retries an exchange, counts, or watches the clock.
fn is_wait(keyword: At, condition: Run, body: Run) -> bool {
    let before = keyword.previous();
    let body =
        if before.is("}") && before.partner().previous().is("do") { before.partner().inside() } else { body };
    let is_idle = |token: At| {
        let is_pause = |name: At| name.is("__nanosleep") || name.text().starts_with("__threadfence");
        token.is_any(&["{", "}", ";", "(", ")"]) || is_pause(token) || is_pause(token.parent().previous())
    };
    let makes_progress = |token: At| {
        token.is_any(&["++", "--", "+=", "-=", ">>=", "<<="])
            || ["compare_exchange", "clock"].iter().any(|word| token.text().contains(word))
    };
    condition.len() > 0
        && condition.first.integer().is_none()
        && !condition.first.is_any(&["true", "false"])
        && body.len() <= LONGEST
        && body.tokens().all(is_idle)
        && !condition.tokens().any(makes_progress)
        && !has_one_lane(keyword)
}
