//! The commands that keep `recordings.txt`.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use redden_sass::encode::Encodings;
use redden_witness::form::Form;
use redden_witness::gpu::{Frame, Gpu};
use redden_witness::recording::{self, Answer, Recording};
use redden_witness::stage::{self, Scene};
use redden_witness::{ARCH, coverage, engines, judge, programs, survey};

/// Processes that share the GPU. A fault ends one, and starting another takes about a second.
const PLAYERS: usize = 6;
/// An opcode that has faulted so often is left for a later run.
const MOST_FAULTS_OF_OPCODE: usize = 6;
/// With so many faults, the stage itself is wrong.
const MOST_FAULTS: usize = 50;

#[derive(Parser)]
#[command(about = "Holds every instruction form that redden accepts against an NVIDIA GPU")]
struct Arguments {
    /// The recordings
    #[arg(long, default_value_os_t = recording::own_file())]
    file: PathBuf,
    /// A folder for the GPU's whole answers, where the interpreter's differ
    #[arg(long)]
    kept: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add, with no answer yet, a form for each feature that has none
    Extend,
    /// On an sm_90 GPU, answer the forms that have no answer
    Record {
        /// Stop after so many seconds
        #[arg(long, default_value_t = 120)]
        seconds: u64,
    },
    /// Hold both engines against the forms that start with PREFIX
    Check { prefix: Option<String> },
    /// Find what no recording witnesses in the test programs that `tools/programs.py recorded` lists
    Index { executables: Vec<PathBuf> },
    /// List the features that have no witness
    Missing,
    /// Answer the forms on standard input, until one faults
    #[command(hide = true)]
    Play { frame: PathBuf },
}

fn main() -> Result<ExitCode> {
    let Arguments { file, kept, action } = Arguments::parse();
    let kept_file =
        |scene: &Scene| Some(kept.as_ref()?.join(&blake3::hash(scene.form.text.as_bytes()).to_hex()[..16]));
    let complaints = match action {
        Action::Extend => extend(&file).map(|()| Vec::new())?,
        Action::Record { seconds } => {
            record(&file, kept.as_deref(), Duration::from_secs(seconds)).map(|()| Vec::new())?
        }
        Action::Play { frame } => play(&frame, &kept_file).map(|()| Vec::new())?,
        Action::Check { prefix } => {
            let mut recordings = recording::read(&file)?;
            recordings
                .retain(|recording| recording.form.text.starts_with(prefix.as_deref().unwrap_or_default()));
            let verdict = judge::judge(&recordings, &|scene| {
                Some(stage::records(&std::fs::read(kept_file(scene)?).ok()?))
            })?;
            verdict.refused.iter().for_each(|form| println!("{form} is refused"));
            verdict.wrong
        }
        Action::Index { executables } => {
            let coverage::Demand { own, foreign } =
                coverage::Demand::survey()?.less(&recording::read(&file)?);
            programs::index(&executables, &own | &foreign).map(|()| Vec::new())?
        }
        Action::Missing => coverage::missing(&recording::read(&file)?)?,
    };
    complaints.iter().for_each(|complaint| println!("{complaint}"));
    Ok(if complaints.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn extend(file: &Path) -> Result<()> {
    let mut recordings = recording::read(file)?;
    recordings
        .retain(|recording| recording.answer != Answer::Unknown && Scene::new(&recording.form).is_some());
    let (mut found, mut new) = (survey::tables(ARCH)?, survey::Sieve::default());
    survey::beyond_tables(&mut found)?;
    recordings
        .iter()
        .filter(|recording| recording.answer.is_witness())
        .for_each(|known| new.admit(&known.form));
    found.forms.retain(|form| recordings.iter().all(|known| known.form.text != form.text));
    found.forms.into_iter().for_each(|form| _ = new.offer(form, ARCH));
    check_schedules(&new.forms)?;
    println!("{} forms have answers, and {} need one", recordings.len(), new.forms.len());
    recordings.extend(new.forms.into_iter().map(|form| Recording { form, answer: Answer::Unknown }));
    recording::write(file, &mut recordings)
}

/// nvdisasm knows which instructions may use a scoreboard. A mistake there would cost a fault for each form.
fn check_schedules(forms: &[Form]) -> Result<()> {
    let code: Result<Vec<_>> =
        forms.par_iter().filter_map(Scene::new).map(|scene| scene.machine_code()).collect();
    let mut words = BTreeSet::from_iter(code?.concat());
    survey::disassemble(&Vec::from_iter(words.clone()))?.iter().for_each(|form| _ = words.remove(&form.word));
    let encodings = Encodings::of(ARCH).map_err(anyhow::Error::msg)?;
    let rejected =
        Vec::from_iter(words.iter().map(|&word| encodings.decode(word).unwrap_or(format!("{word:#x}"))));
    ensure!(rejected.is_empty(), "nvdisasm rejects these, as they are scheduled:\n{}", rejected.join("\n"));
    Ok(())
}

fn record(file: &Path, kept: Option<&Path>, limit: Duration) -> Result<()> {
    let (mut recordings, frame, start) =
        (recording::read(file)?, tempfile::NamedTempFile::new()?, Instant::now());
    std::fs::write(&frame, Frame::compile()?)?;
    let unknown = recordings.iter_mut().filter(|recording| recording.answer == Answer::Unknown);
    let work = Mutex::new((VecDeque::from_iter(unknown), HashMap::<String, usize>::new()));
    let lock = || work.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || {
        let (line, faults) = &mut *lock();
        let is_sound = |recording: &&mut Recording| {
            faults.get(recording.form.mnemonic()).is_none_or(|&count| count < MOST_FAULTS_OF_OPCODE)
        };
        line.remove(line.iter().position(is_sound)?)
            .filter(|_| start.elapsed() < limit && faults.values().sum::<usize>() < MOST_FAULTS)
    };
    let direct = || -> Result<()> {
        let mut pending = next();
        while pending.is_some() {
            let mut command = Command::new(std::env::current_exe()?);
            command
                .args(kept.iter().flat_map(|folder| ["--kept".as_ref(), folder.as_os_str()]))
                .arg("play")
                .arg(frame.path());
            let mut player = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let (mut questions, answers) =
                player.stdin.take().zip(player.stdout.take()).context("no pipes")?;
            let mut answers = BufReader::new(answers).lines();
            while let Some(recording) = pending.take() {
                writeln!(questions, "{:x} {}", recording.form.word, recording.form.text)?;
                recording.answer = Answer::parse(&answers.next().context("a player has died")??)
                    .context("a malformed answer")?;
                pending = next();
                if recording.answer == Answer::Fault {
                    *lock().1.entry(recording.form.mnemonic().into()).or_default() += 1;
                    break;
                }
            }
            drop(questions);
            player.wait()?;
        }
        Ok(())
    };
    let outcome = std::thread::scope(|scope| {
        let players = [(); PLAYERS].map(|()| scope.spawn(direct));
        players.into_iter().try_for_each(|player| player.join().ok().context("a thread has panicked")?)
    });
    drop(work);
    recording::write(file, &mut recordings)?;
    let count = |answer: Answer| recordings.iter().filter(|recording| recording.answer == answer).count();
    println!(
        "of {} forms, {} fault and {} have no answer",
        recordings.len(),
        count(Answer::Fault),
        count(Answer::Unknown)
    );
    outcome
}

fn play(frame: &Path, kept_file: &dyn Fn(&Scene) -> Option<PathBuf>) -> Result<()> {
    let (frame, gpu) = (Frame::new(std::fs::read(frame)?)?, Gpu::open()?);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (word, text) = line.split_once(' ').context("a malformed form")?;
        let scene = Scene::new(&Form { text: text.into(), word: u128::from_str_radix(word, 16)? })
            .context("cannot stage it")?;
        let cubin = frame.around(&scene)?;
        let twice = gpu
            .play(&cubin)
            .and_then(|first| (gpu.play(&cubin)? == first).then_some(first).context("two runs differ"));
        let Ok(records) = twice.inspect_err(|error| eprintln!("{text}: {error}")) else {
            println!("{}", Answer::Fault);
            break;
        };
        if let Some(path) =
            kept_file(&scene).filter(|_| !engines::interpret(&[&scene]).is_ok_and(|ours| ours[0] == records))
        {
            std::fs::write(path, stage::bytes(records.as_flattened()))?;
        }
        println!("{}", Answer::of(&scene, &records));
    }
    Ok(())
}
