//! Real runs under Open MPI's `mpirun`, on shared memory or loopback.
#![cfg(feature = "mpi")]

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::common::{Folder, Ran, binary, output};

const SHARED_MEMORY: &str = "self,vader";

fn launcher(folder: &Folder, ranks: usize, transport: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.current_dir(folder.path("")).args(["--quiet", "--oversubscribe", "--bind-to", "none"]);
    let settings = [
        ("pml", "ob1"),
        ("btl", transport),
        ("btl_tcp_if_include", "lo"),
        ("oob_tcp_if_include", "lo"),
    ];
    command.envs(settings.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)));
    command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    command.args(["-n", &ranks.to_string()]);
    command
}

fn mpirun(folder: &Folder, ranks: usize, transport: &str, arguments: &str) -> Command {
    let mut command = launcher(folder, ranks, transport);
    command.args(binary()).arg("--mpi").args(arguments.split_whitespace());
    command
}

fn run(folder: &Folder, ranks: usize, arguments: &str) -> Ran {
    Ran::of(&mut mpirun(folder, ranks, SHARED_MEMORY, arguments), b"")
}

#[test]
fn ranks_give_the_bytes_of_one_machine() {
    let boards =
        [(1, "300"), (2, "600"), (3, "900,800,30,30"), (5, "3x6000"), (5, "3"), (2, "5x40")];
    for (ranks, board) in boards {
        let folder = Folder::new();
        for command in ["count", "layers", "openings"].map(|name| format!("{name} {board}")) {
            assert!(run(&folder, ranks, &command).succeeds() == output(&command), "{command}");
        }
        run(&folder, ranks, &format!("solve {board} -o shared")).succeeds();
        folder.run(&format!("solve {board} -o alone")).succeeds();
        assert!(folder.read("shared") == folder.read("alone"), "{board}");
    }
    let on_disk = run(&Folder::new(), 2, &format!("layers 500 {}", crate::scratch::NO_ROOM));
    assert!(on_disk.succeeds() == output("layers 500"));
    let over_tcp = Ran::of(&mut mpirun(&Folder::new(), 2, "self,tcp", "count 500"), b"");
    assert_eq!(over_tcp.succeeds(), "4316097\n");
}

#[test]
fn an_error_on_any_rank_is_one_message() {
    let folder = Folder::new();
    run(&folder, 2, "count 300 --checkpoint c").succeeds();
    // With the same two ranks, only rank 1 reads this.
    folder.write("c/stacks-1-1", "");
    folder.write("t", "taken");
    let failures = [
        ("count 400 --checkpoint c", 1, "on rank 1"),
        ("layers 400 --checkpoint c", 2, "another job"),
        ("solve 400 -o t", 1, "already exists"),
        ("count 60000", 1, "needs an estimated"),
        ("count 12x12", 2, "only Chomp's sieve"),
        ("export 9", 2, "--mpi is for"),
        ("count", 2, "required"),
    ];
    for (arguments, status, cause) in failures {
        let ran = run(&folder, 2, arguments);
        ran.fails(status, cause);
        assert!(ran.err.matches("error:").count() == 1 && ran.out.is_empty(), "{ran:?}");
    }
}

#[test]
fn ranks_on_different_jobs_are_refused() {
    let others = [
        ("layers 400", 2, "one job"),
        ("count 401", 2, "one job"),
        ("count 400 --misere", 2, "one job"),
        ("count 400 --checkpoint c", 2, "one job"),
        ("count", 1, "on rank 1"),
    ];
    for (other, status, cause) in others {
        let folder = Folder::new();
        let mut command = mpirun(&folder, 1, SHARED_MEMORY, "count 400");
        command.args([":", "-n", "1"]).args(binary()).arg("--mpi").args(other.split(' '));
        let ran = Ran::of(&mut command, b"");
        ran.fails(status, cause);
        assert!(ran.out.is_empty() && folder.names().is_empty(), "{ran:?}");
    }
}

#[test]
fn rank_0_writes_the_file() {
    let folder = Folder::new();
    run(&folder, 2, "layers 200 -o x").succeeds();
    assert!(folder.names() == ["x"] && folder.read("x") == output("layers 200").as_bytes());
    run(&folder, 2, "layers 200 -o /dev/full").fails(1, "make room");
}

#[test]
fn after_a_signal_to_one_rank_other_ranks_go_on() {
    let expected = output("layers 2500,2500,60,60");
    for (signal, every, status, later) in [("-TERM", 600, 75, 2), ("-KILL", 0, 137, 1)] {
        let job = format!("layers 2500,2500,60,60 --checkpoint c --checkpoint-every {every}");
        let folder = Folder::new();
        // mpirun would take in all the output. A pipe holds only a part, so the run waits for the signal.
        assert!(Command::new("mkfifo").arg(folder.path("out")).status().unwrap().success());
        let mut command = launcher(&folder, 3, SHARED_MEMORY);
        command.args(["sh", "-c", &format!("exec \"$@\" --mpi {job} > out"), "sh"]).args(binary());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let mut out = BufReader::new(std::fs::File::open(folder.path("out")).unwrap());
        assert_eq!(out.by_ref().lines().take(500).count(), 500);
        let newest_rank = ["--newest", "--parent", &child.id().to_string()];
        assert!(Command::new("pkill").arg(signal).args(newest_rank).status().unwrap().success());
        out.read_to_end(&mut Vec::new()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert!(folder.path("c/manifest").exists());
        assert!(run(&folder, later, &job).succeeds() == expected);
    }
}
