//! What a suspended lane asks for, and how the end of a round serves it.

use crate::ir::{Builder, Collective, Op, Type, Value, ValueId, Variable};

/// What `place` holds for a lane that is not to be resumed in this round.
pub(super) const STILL_WAITING: u32 = u32::MAX;
/// What `site` holds for a lane that is to exit.
pub(super) const FINISHED: u32 = 0;
/// What `request` holds for a lane that only lets others run.
pub(super) const NO_REQUEST: u32 = 0;

/// The variables of the scheduler, in the order in which they are made.
pub(super) struct State {
    /// The lanes that had not exited when the round began.
    pub live: Variable,
    /// Where the round takes the lane: 0 for the kernel's start, or the number of a site.
    pub place: Variable,
    /// The site at which the lane is suspended.
    pub site: Variable,
    /// The number of the operation that it waits to do.
    pub request: Variable,
    /// Its arguments, the first of which is the mask of its members.
    pub args: [Variable; 4],
    pub result: Variable,
}

impl State {
    pub fn new(b: &Builder) -> Self {
        let word = || b.variable(Type::I32);
        Self {
            live: word(),
            place: word(),
            site: word(),
            request: word(),
            args: [(); 4].map(|()| word()),
            result: word(),
        }
    }

    pub fn note_suspension(&self, b: &Builder, site: u32, request: u32, args: &[Value<'_>]) {
        b.write(self.site, b.word(site));
        b.write(self.request, b.word(request));
        for (index, &variable) in self.args.iter().enumerate() {
            // With no members, a lane waits for nobody.
            let absent = if index == 0 { b.word(0) } else { b.dead(Type::I32) };
            b.write(variable, args.get(index).map_or(absent, |arg| arg.to(Type::I32)));
        }
    }
}

/// The kinds of operation that the kernel's sites may ask for, numbered from 1.
#[derive(Default)]
pub(super) struct Requests(Vec<Request>);

struct Request {
    kind: Collective,
    args: Vec<Argument>,
}

#[derive(Clone, Copy, PartialEq)]
struct Argument {
    ty: Type,
    /// The constant that every site passes, if they agree on one.
    fixed: Option<ValueId>,
}

impl Requests {
    /// Gives the number of the operation.
    pub fn add(&mut self, kind: Collective, args: &[Value<'_>]) -> u32 {
        let args = args.iter().map(|arg| Argument { ty: arg.ty(), fixed: arg.constant().map(|_| arg.id) });
        let Some(index) = self.0.iter().position(|known| known.kind == kind) else {
            self.0.push(Request { kind, args: args.collect() });
            return self.0.len() as u32;
        };
        for (known, new) in self.0[index].args.iter_mut().zip(args) {
            known.fixed = known.fixed.filter(|_| *known == new);
        }
        index as u32 + 1
    }

    /// The end of a round: the lanes whose members all wait for the same operation do it, and will be resumed.
    pub fn serve(&self, b: &Builder, state: &State) {
        b.write(state.result, b.dead(Type::I32));
        let (request, members) = (b.read(state.request), b.read(state.args[0]));
        let ready = if self.0.is_empty() { b.truth(true) } else { self.all_members_wait(request, members) };
        for (Request { kind, args }, number) in self.0.iter().zip(1..).filter(|(it, _)| has_result(it.kind)) {
            b.when(ready & request.equals(number), || {
                let read = |(arg, &variable): (&Argument, _)| {
                    arg.fixed.map_or_else(|| b.read(variable).to(arg.ty), |constant| b.value(constant))
                };
                b.write(
                    state.result,
                    collective(*kind, &Vec::from_iter(args.iter().zip(&state.args).map(read))),
                );
            });
        }
        b.write(state.place, ready.select(b.read(state.site), u64::from(STILL_WAITING)));
    }

    fn all_members_wait<'b>(&self, request: Value<'b>, members: Value<'b>) -> Value<'b> {
        let b = request.builder;
        // A bare `WarpSync` goes with whoever waits for the same lanes, as the one before a barrier may.
        let bare = self.0.iter().position(|request| request.kind == Collective::WarpSync);
        let is_bare = bare.map_or(b.truth(false), |index| request.equals(index as u64 + 1));
        let partners = lanes_with_same(members) & is_bare.select(b.word(u32::MAX), lanes_with_same(request));
        (members & active_lanes(b) & !partners).equals(0)
    }
}

fn has_result(kind: Collective) -> bool {
    !matches!(kind, Collective::WarpSync | Collective::Converge)
}

/// An operation among the active lanes.
pub(super) fn collective<'b>(kind: Collective, args: &[Value<'b>]) -> Value<'b> {
    let ty = if has_result(kind) { Type::I32 } else { Type::Void };
    args[0].builder.emit(Op::Collective { kind, syncs: false }, ty, args)
}

pub(super) fn active_lanes(b: &Builder) -> Value<'_> {
    let always = b.truth(true);
    collective(Collective::Ballot, &[b.word(u32::MAX), always])
}

/// The active lanes that hold the same value.
pub(super) fn lanes_with_same(value: Value<'_>) -> Value<'_> {
    match value.constant() {
        Some(_) => active_lanes(value.builder),
        None => collective(Collective::Match, &[value.builder.word(u32::MAX), value]),
    }
}
