//! Code that counts on NVIDIA's scheduling of each lane by itself. An AMD wave runs one side of a branch, or one loop,
//! to its end while the other lanes are held. And the reverse: code that counts on the lanes of a wave moving together.
//! These rules go by the look of the code, and prove nothing.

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

    /// Steps of a reduction in shared memory with no barrier between them. nvcc moves the next one's loads up.
    pub(super) fn unfenced_step(&mut self, array: At<'a>) {
        let Some(end) = step_of_reduction(array) else { return };
        let is_fence =
            |token: At| ["sync", "barrier", "fence"].iter().any(|word| token.text().contains(word));
        let is_repeated = |open: &At| {
            let head = open.head();
            open.is("{") && (head.mentions(&["for", "while", "do"]) || head.first.is("["))
        };
        let following = if end.next().is("}") { end.next().next() } else { end.next() };
        let following = if following.is("if") { following.next().after() } else { following };
        let following = if following.is("{") { following.next() } else { following };
        let is_unfenced = following.is(array.text()) && step_of_reduction(following).is_some()
            || array.head().mentions(&["for", "while"])
            || array
                .ancestors()
                .find(is_repeated)
                .is_some_and(|open| !open.inside().tokens().take(LONGEST).any(is_fence));
        let body = array.function_body().unwrap_or(array);
        let is_shared = |name: At| {
            name.is(array.text())
                && name.head().mentions(&["__shared__"])
                && !name.head().mentions(&["volatile"])
        };
        if is_unfenced
            && !array.up_to(end).tokens().any(is_fence)
            && body.up_to(array).tokens().take(10 * LONGEST).any(is_shared)
        {
            self.edits.insert(end.span().start, ", __syncwarp(__activemask())");
            let message =
                "this counts on the lanes of a warp moving together, which NVIDIA GPUs do not promise";
            let advice = "A __syncwarp was added. Shuffles would be surer.";
            self.report(array, Finding::warning(Rule::Lockstep, message, advice));
        }
    }
}

/// The semicolon of a statement such as `a[i] += a[i + n];`.
fn step_of_reduction(array: At) -> Option<At> {
    let (index, sign) = (array.next(), array.next().after());
    if !index.is("[")
        || !sign.is_any(&["=", "+=", "*=", "|=", "&=", "^="])
        || !array.previous().is_any(&[";", "{", "}", ")"])
    {
        return None;
    }
    let statement = array.statement();
    let reads_neighbour = |name: At| {
        let other = name.next().inside().split("+");
        name.is(array.text()) && name.next().is("[") && other.len() > 1 && other[0].same_as(index.inside())
    };
    (statement.last().is(";") && statement.tokens().take(LONGEST).any(reads_neighbour))
        .then(|| statement.last())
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
