//! Progress on standard error: a bar on a terminal, a plain line now and then in a log.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::{Options, tell};
use crate::Solver;
use crate::layers::lock;
use crate::text::grouped;

const STEPS: f64 = 1000.0;
const DRAW_EVERY: Duration = Duration::from_millis(200);
const LOG_EVERY: Duration = Duration::from_secs(10);
const SETTLED: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Progress(Option<Arc<Mutex<State>>>);

struct State {
    bar: Option<ProgressBar>,
    started: Instant,
    shown: Duration,
    done: f64,
    positions: u64,
}

impl Progress {
    /// `prints_meanwhile` says that data goes to standard output as the work proceeds, which a
    /// bar on the same terminal would garble.
    pub fn new(options: &Options, prints_meanwhile: bool) -> Self {
        let on_terminal = io::stderr().is_terminal();
        if options.quiet || on_terminal && prints_meanwhile && io::stdout().is_terminal() {
            return Self(None);
        }
        let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("a valid template");
        let bar = on_terminal.then(|| ProgressBar::new(STEPS as u64).with_style(style));
        let state =
            State { bar, started: Instant::now(), shown: Duration::ZERO, done: 0.0, positions: 0 };
        Self(Some(Arc::new(Mutex::new(state))))
    }

    /// Notes `positions` more P-positions, and that the share `done` of the work is done.
    pub fn advance(&self, done: f64, positions: u64) {
        let Some(state) = &self.0 else { return };
        let state = &mut *lock(state);
        (state.done, state.positions) = (state.done.max(done), state.positions + positions);
        let elapsed = state.started.elapsed();
        if elapsed < state.shown + if state.bar.is_some() { DRAW_EVERY } else { LOG_EVERY } {
            return;
        }
        state.shown = elapsed;
        let left =
            Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - state.done) / state.done);
        // The first moments go on touching memory, and say little of the rest.
        let left = left.ok().filter(|_| state.done >= 0.01 || elapsed >= SETTLED);
        let message = format!(
            "{:.1}%, {} positions, {}/s, {} left",
            100.0 * state.done,
            grouped(state.positions),
            grouped((state.positions as f64 / elapsed.as_secs_f64()) as u64),
            left.map_or("unknown time".into(), |left| HumanDuration(
                left.min(Duration::from_secs(1 << 40))
            )
            .to_string())
        );
        match &state.bar {
            Some(bar) => {
                bar.set_position((state.done * STEPS) as u64);
                bar.set_message(message);
            }
            None => tell(message),
        }
    }

    /// `solver`, reporting here.
    pub fn follow(&self, solver: &Solver) -> Solver {
        let progress = self.clone();
        solver.clone().with_progress(move |done, positions| progress.advance(done, positions))
    }

    pub fn clear(&self) {
        if let Some(bar) = self.0.as_ref().and_then(|state| lock(state).bar.clone()) {
            bar.finish_and_clear();
        }
    }
}
