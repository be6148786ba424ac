//! Code that counts on NVIDIA's scheduling of each lane by itself. An AMD wave runs one side of a branch, or one loop,
//! to its end while the other lanes are held. And the reverse: code that counts on the lanes of a wave moving together.
//! These rules go by the look of the code, and prove nothing.

use super::Porter;
use super::values::Divergent;
use crate::diagnostic::{Finding, Rule};
use crate::syntax::{At, Run};

/// Longer conditions and arms are not read to their end.
const LONGEST: usize = 400;
const WAITS: &str = "this loop waits for another thread, and hangs on AMD GPUs if that is in the same wave";
const OVERRULE: &str =
    "If it is safe, say `// redden: checked` on this line. `redden run` runs the CUDA build as it is.";

/// Whether an `if` around it lets one lane through, as `if (threadIdx.x == 0)` does.
fn has_one_lane(token: At) -> bool {
    let picks_one = |start: At| {
        let condition = start.previous().partner();
        let test = condition.inside();
        condition.previous().is("if")
            && Divergent::before(condition).holds(test)
            && !test.mentions(&["%", "&", "||", "/", ">>"])
            && (test.mentions(&["x"]) || !test.mentions(&["y", "z"]))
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
            WAITS
        } else if keyword.is("if")
            && other_arm(body).is_some_and(|other| arms_meet(body, other))
            && Divergent::at_worst(keyword).holds(condition)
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

    /// A loop that repeats one exchange until it has the lock, and leaves the release to what follows it.
    pub(super) fn lock(&mut self, call: At<'a>) -> bool {
        let (Some(arguments), Some(repeated)) = (call.arguments(), enclosing_loop(call)) else {
            return false;
        };
        let is_fixed = |run: &Run| !written(repeated).any(|name| run.mentions(&[name]));
        let is_other =
            |other: At| other.index != call.index && other.text().starts_with("atomic") || other.is("store");
        let is_released = || {
            let word = arguments[0]
                .tokens()
                .filter(|token| token.is_name())
                .map(At::text)
                .next_back()
                .unwrap_or_default();
            let is_set = |name: At| {
                name.is(word) && (name.next().is("=") || name.next().is("[") && name.next().after().is("="))
            };
            repeated.tokens().any(|token| {
                is_set(token)
                    || is_other(token) && token.next().inside().mentions(&[word])
                    || token.text().contains("unlock")
                    || token.text().contains("release")
            })
        };
        // A counted loop gives up.
        let is_counted = repeated.first.is("for")
            && repeated
                .first
                .next()
                .inside()
                .split(";")
                .get(1)
                .is_some_and(|test| test.mentions(&["<", "<=", ">", ">="]));
        let is_tested = !call.previous().is_any(&[";", "{", "}"]);
        let is_lock = arguments.len() > 1
            && arguments.iter().all(is_fixed)
            && is_tested
            && !is_counted
            && !is_released();
        let is_reported = repeated.first.is("while")
            && is_wait(
                repeated.first,
                repeated.first.next().inside(),
                repeated.first.next().after().statement(),
            );
        if is_lock && !is_reported && !has_one_lane(repeated.first) && call.in_device_code() {
            let advice = format!("Let one lane take it, or release it within the loop. {OVERRULE}");
            self.report(call, Finding::error(Rule::Lockstep, WAITS, advice));
        }
        is_lock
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

/// What the lanes run that do not take an arm: all after its `else`, or the rest of the block if it ends by returning.
fn other_arm(arm: Run) -> Option<Run> {
    if !arm.end.is("else") {
        let last = if arm.first.is("{") { arm.last().previous() } else { arm.last() };
        return last.head().first.is("return").then(|| arm.end.up_to(arm.first.parent().partner()));
    }
    let first = arm.end.next();
    let mut end = first.statement().end;
    while end.is("else") && end.index - first.index < LONGEST {
        end = end.next().statement().end;
    }
    Some(first.up_to(end))
}

/// The innermost loop around a token, from its keyword to its end.
fn enclosing_loop(token: At) -> Option<Run> {
    fn of_keyword(keyword: At) -> Option<Run> {
        let before = keyword.previous();
        let start = before.partner().previous();
        match keyword.text() {
            "while" if before.is("}") && start.is("do") => Some(start.up_to(keyword.next().after())),
            "while" | "for" => Some(keyword.up_to(keyword.next().after().statement().end)),
            "do" => of_keyword(keyword.next().after()),
            _ => None,
        }
    }
    let around = [token].into_iter().chain(token.ancestors());
    let keywords = around.flat_map(|inner| inner.head().outer().collect::<Vec<_>>());
    keywords.filter_map(of_keyword).find(|run| run.contains(token) && run.len() < 10 * LONGEST)
}

/// The names that some code changes.
fn written(code: Run<'_>) -> impl Iterator<Item = &str> {
    let is_written = |name: &At| {
        let sign = name.next().text();
        name.previous().is_any(&["++", "--"])
            || matches!(sign, "++" | "--")
            || sign.ends_with('=') && !matches!(sign, "==" | "!=" | "<=" | ">=")
    };
    code.tokens().filter(move |name| name.is_name() && is_written(name)).map(At::text)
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
    // A body that changes nothing which the condition reads, and has no way out, only passes the time.
    let is_polled = condition
        .tokens()
        .any(|token| token.is_any(&["volatile", "load"]) || token.text().starts_with("atomic"));
    let passes_time = || {
        let is_call = |name: At| {
            name.is_name()
                && name.next().is("(")
                && !name.is_any(&["if", "for", "while", "min", "max", "clock", "clock64"])
        };
        !body
            .tokens()
            .any(|token| token.is_any(&["break", "return", "goto"]) || is_call(token) && !is_idle(token))
            && !written(body).any(|name| condition.mentions(&[name]))
    };
    condition.len() > 0
        && condition.first.integer().is_none()
        && !condition.first.is_any(&["true", "false"])
        && body.len() <= LONGEST
        && (body.tokens().all(is_idle) || is_polled && passes_time())
        && !condition.tokens().any(makes_progress)
        && !has_one_lane(keyword)
}
