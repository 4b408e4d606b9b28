//! Owns the position and the options, and turns commands into jobs without ever waiting for one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};
use plyometer_movegen::Position;

use super::command::{Command, Setup};
use super::go::Go;
use super::input::Input;
use super::options::{Effect, Options};
use super::refusal::Refusal;
use super::reply::{Output, Reply};
use super::runner::{Job, Task};
use crate::{Game, Signals};

/// A `quit` this soon after a count was piped in with it, and scripts expect the count's result.
const SAME_SCRIPT: Duration = Duration::from_millis(50);

const NULL_MOVE: &str = "0000";

/// How a queued or running task ends by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Never,
    AtSearchLimit,
    WhenCounted { asked: Instant },
}

struct Pending {
    signals: Arc<Signals>,
    ending: Ending,
}

pub struct Controller<'a, 'b> {
    output: &'a Output<'b>,
    runner: Sender<Job>,
    options: Options,
    /// The current game, or why the last `position` was refused.
    game: Result<Game, Refusal>,
    pending: Vec<Pending>,
    /// The idle setting that the last search was told of.
    told: Option<&'static str>,
}

impl<'a, 'b> Controller<'a, 'b> {
    pub fn new(output: &'a Output<'b>, runner: Sender<Job>) -> Self {
        let game = Ok(Game::new(Position::start()));
        Self { output, runner, options: Options::default(), game, pending: Vec::new(), told: None }
    }

    /// Returns once the runner has dropped its end of `runner_done`, or is about to.
    pub fn obey(
        mut self,
        inputs: &Receiver<Input>,
        output_closed: &Receiver<()>,
        runner_done: &Receiver<()>,
    ) {
        loop {
            select! {
                recv(output_closed) -> _ => return self.stop_if(|_| true),
                recv(inputs) -> input => match input {
                    Err(_) => break self.stop_endless(),
                    Ok(Input { command: Command::Quit, received }) => break self.quit(received),
                    Ok(Input { command, received }) => self.handle(command, received),
                },
            }
        }
        drop(self.runner);
        select! {
            recv(output_closed) -> _ => self.pending.iter().for_each(|task| task.signals.stop()),
            recv(runner_done) -> _ => {}
        }
    }

    fn handle(&mut self, command: Command, received: Instant) {
        // The runner marks a finished task as stopped.
        self.pending.retain(|task| !task.signals.is_stopped());
        match command {
            Command::Uci => self.answer(Task::Identify, Reply::Identity),
            Command::IsReady => self.answer(Task::Ready, Reply::Ready),
            Command::Help => self.answer(Task::Help, Reply::Help),
            Command::NewGame => self.queue(Task::Clear),
            Command::SetOption { name, value } => match self.options.set(&name, &value) {
                Ok(Effect::None) => {}
                Ok(Effect::ClearHash) => self.queue(Task::Clear),
                Ok(Effect::LoadNetwork(path)) => self.queue(Task::LoadNetwork(path)),
                Ok(Effect::OpenTablebases(folders)) => self.queue(Task::OpenTablebases(folders)),
                Ok(Effect::OpenBook(path)) => self.queue(Task::OpenBook(path)),
                Err(reason) => self.output.refuse_option(reason),
            },
            Command::Position(setup) => self.set_position(setup),
            Command::Go(go) => self.go(&go, received),
            Command::Perft(depth) => {
                if let Some(position) = self.position() {
                    let task = Task::Perft(*position.board(), depth);
                    self.start(task, Signals::default(), Ending::WhenCounted { asked: received });
                }
            }
            Command::Estimate(sampling) => {
                if let Some(position) = self.position() {
                    let is_endless = sampling.limits == Default::default();
                    let ending = if is_endless {
                        Ending::Never
                    } else {
                        Ending::WhenCounted { asked: received }
                    };
                    self.start(
                        Task::Estimate(*position.board(), sampling),
                        Signals::default(),
                        ending,
                    );
                }
            }
            Command::Bench(depth) => {
                self.start(
                    Task::Bench(depth),
                    Signals::default(),
                    Ending::WhenCounted { asked: received },
                );
            }
            Command::Stop | Command::Quit => self.stop_if(|_| true),
            Command::PonderHit => self.pending.iter().for_each(|task| task.signals.ponder_hit()),
            Command::Display => {
                if let Some(position) = self.position() {
                    self.answer(
                        Task::Display(position),
                        Reply::Board(&position, self.options.variant),
                    );
                }
            }
            Command::Eval => self
                .position()
                .into_iter()
                .for_each(|position| self.queue(Task::Evaluate(position))),
            Command::Invalid(reason) => self.output.notice(reason),
        }
    }

    /// Replies in turn if the queue is about to empty, and at once if long work is in the way.
    fn answer(&self, in_turn: Task, at_once: Reply) {
        if self.pending.is_empty() { self.queue(in_turn) } else { self.output.send(at_once) }
    }

    fn set_position(&mut self, setup: Result<Setup, Refusal>) {
        self.game = setup.and_then(|Setup { fen, moves, unknown }| {
            if let Some(word) = unknown.first() {
                self.output.notice(format_args!("position: unknown word `{word}`"));
            }
            let start = fen.map_or(Ok(Position::start()), |fen| {
                Position::from_fen(&fen, self.options.variant)
            });
            let mut game = Game::new(start?);
            for (number, text) in (1..).zip(&moves) {
                if text == NULL_MOVE {
                    if game.position().is_check() {
                        return Err(Refusal::NullMoveInCheck(number));
                    }
                    game.make_null_move();
                    continue;
                }
                let mv = game.position().board().parse_move(text);
                game.play(mv.map_err(|error| Refusal::Move(error, number))?);
            }
            Ok(game)
        });
        self.position();
    }

    /// The current position, or else a notice of why there is none.
    fn position(&self) -> Option<Position> {
        let refusal =
            |reason: &&Refusal| self.output.notice(format_args!("position refused: {reason}"));
        self.game.as_ref().inspect_err(refusal).ok().map(|game| *game.position())
    }

    fn go(&mut self, go: &Go, received: Instant) {
        go.complaints.iter().for_each(|complaint| self.output.notice(complaint));
        let idle = self.options.idle_setting();
        if std::mem::replace(&mut self.told, idle) != idle {
            idle.into_iter().for_each(|text| self.output.notice(text));
        }
        let (Some(position), Ok(game)) = (self.position(), self.game.as_ref().cloned()) else {
            return self.queue(Task::Decline);
        };
        let mut limits = go.limits(position.turn(), &self.options);
        for text in &go.search_moves {
            match position.board().parse_move(text) {
                Ok(mv) => limits.root_moves.push(mv),
                Err(error) => self.output.notice(format_args!("searchmoves: {error}")),
            }
        }
        // A script's later searches are timed from when their turn comes.
        limits.started = self.pending.is_empty().then_some(received);
        let signals = if go.ponder { Signals::pondering() } else { Signals::default() };
        let ending = if go.is_endless() { Ending::Never } else { Ending::AtSearchLimit };
        self.start(
            Task::Search {
                game,
                limits,
                infinite: go.infinite,
                is_play: go.is_play(&self.options),
            },
            signals,
            ending,
        );
    }

    fn start(&mut self, task: Task, signals: Signals, ending: Ending) {
        self.stop_endless();
        let signals = Arc::new(signals);
        self.pending.push(Pending { signals: Arc::clone(&signals), ending });
        self.send(task, signals);
    }

    fn queue(&self, task: Task) {
        self.send(task, Arc::default());
    }

    fn send(&self, task: Task, signals: Arc<Signals>) {
        let job = Job { task, signals, options: self.options.clone() };
        self.runner.send(job).expect("the runner outlives the controller");
    }

    fn quit(&self, received: Instant) {
        self.stop_if(|task| !matches!(task.ending, Ending::WhenCounted { asked } if received - asked < SAME_SCRIPT));
    }

    fn stop_endless(&self) {
        self.stop_if(|task| task.ending == Ending::Never || task.signals.is_pondering());
    }

    fn stop_if(&self, should_stop: impl Fn(&Pending) -> bool) {
        self.pending.iter().filter(|task| should_stop(task)).for_each(|task| task.signals.stop());
    }
}
