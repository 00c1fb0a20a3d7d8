//! What this machine can give, and the refusal of jobs that need more.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

use crate::text::bytes;
use crate::{Board, Error, Result};

/// A resource, and how many bytes of it are free.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    what: &'static str,
    free: f64,
}

impl Room {
    pub const UNLIMITED: Self = Self { what: "memory", free: f64::INFINITY };

    /// The least of the system's available memory, the cgroup's and `ulimit`'s.
    pub fn memory() -> Self {
        let physical = System::new().ok().map(|mut system| {
            system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
            // Only Linux's figure for available memory counts the caches that it would give up.
            if cfg!(target_os = "linux") {
                system.available_memory()
            } else {
                system.total_memory()
            }
        });
        let physical = physical.filter(|&bytes| bytes > 0).map(|bytes| bytes as f64);
        let cgroup = fs::read_to_string("/proc/self/cgroup").ok();
        let cgroup = cgroup.and_then(|groups| cgroup_limit(&groups, Path::new("/sys/fs/cgroup")));
        let free = [physical, cgroup, os::address_space()]
            .into_iter()
            .flatten()
            .fold(f64::INFINITY, f64::min);
        Self { what: "memory", free }
    }

    /// The disk that `file` is to be written to, counting `reused` bytes that it already has.
    pub fn disk(file: &Path, reused: u64) -> Self {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
        let free = os::free_disk(folder.unwrap_or(Path::new("."))).unwrap_or(f64::INFINITY);
        Self { what: "disk", free: free + reused as f64 }
    }

    pub fn holds(self, need: f64) -> bool {
        need <= self.free
    }

    /// Refuses `board` if it needs more than this, naming the largest part of it that does not.
    pub fn check(self, board: &Board, need: impl Fn(&Board) -> f64) -> Result<()> {
        if self.holds(need(board)) {
            return Ok(());
        }
        let (mut fits, mut too_large) = (0, board.length());
        while too_large - fits > 1 {
            let middle = fits.midpoint(too_large);
            *if self.holds(need(&board.clipped(middle))) { &mut fits } else { &mut too_large } =
                middle;
        }
        let advice = match fits {
            0 => "no board would fit".into(),
            _ => format!("the largest board that would fit is {}", board.clipped(fits)),
        };
        Err(self.refusal(&format!("the board {board}"), need(board), &advice))
    }

    pub fn refusal(self, job: &str, need: f64, advice: &str) -> Error {
        Error::TooLarge(format!(
            "{job} needs an estimated {} of {}, and {} is available; {advice} \
             (--ignore-limits tries anyway)",
            bytes(need),
            self.what,
            bytes(self.free)
        ))
    }
}

/// The tightest memory limit on this process's control groups or their parents, version 1 or 2.
fn cgroup_limit(groups: &str, root: &Path) -> Option<f64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, file) = match controllers {
            "" => (root.into(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit = move |group: &Path| {
            fs::read_to_string(mount.join(group).join(file)).ok()?.trim().parse().ok()
        };
        Some(Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit))
    });
    limits.flatten().reduce(f64::min)
}

pub(crate) use os::{peak_memory, survive_file_size_limit};

#[cfg(unix)]
mod os {
    use nix::sys::resource::{RLIM_INFINITY, Resource, UsageWho, getrlimit, getrusage};
    use nix::sys::signal::{SigSet, Signal};

    /// A figure of this process in bytes, where the system has `/proc`.
    fn status(key: &str) -> Option<f64> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let kib = status.lines().find_map(|line| line.strip_prefix(key))?.trim_end_matches("kB");
        kib.trim().parse().ok().map(|kib: f64| kib * 1024.0)
    }

    pub fn address_space() -> Option<f64> {
        let left = |(resource, used)| {
            let limit = getrlimit(resource).ok().filter(|limit| limit.0 != RLIM_INFINITY)?.0 as f64;
            // The allocator reserves address space in large pieces, some of which stay unused.
            Some((0.85 * (limit - status(used).unwrap_or(0.0))).max(0.0))
        };
        [(Resource::RLIMIT_AS, "VmSize:"), (Resource::RLIMIT_DATA, "VmData:")]
            .into_iter()
            .filter_map(left)
            .reduce(f64::min)
    }

    pub fn free_disk(folder: &std::path::Path) -> Option<f64> {
        let disk = nix::sys::statvfs::statvfs(folder).ok().filter(|disk| disk.blocks() > 0)?;
        Some(disk.blocks_available() as f64 * disk.fragment_size() as f64)
    }

    /// The most memory that this process has had resident, in bytes.
    pub fn peak_memory() -> Option<f64> {
        let unit = if cfg!(target_vendor = "apple") { 1.0 } else { 1024.0 };
        status("VmHWM:")
            .or_else(|| Some(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss() as f64 * unit))
    }

    /// Makes a write past `ulimit -f` an error like a full disk. Call it before starting threads.
    pub fn survive_file_size_limit() {
        _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    }
}

#[cfg(not(unix))]
mod os {
    pub fn address_space() -> Option<f64> {
        None
    }

    pub fn free_disk(_: &std::path::Path) -> Option<f64> {
        None
    }

    pub fn peak_memory() -> Option<f64> {
        None
    }

    pub fn survive_file_size_limit() {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cgroup_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("jobs/memory.max", "3000\n"),
            ("jobs/7/memory.max", "max\n"),
            ("memory/old/memory.limit_in_bytes", "2000\n"),
        ];
        for (file, limit) in files {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        assert_eq!(cgroup_limit("0::/jobs/7\n", root.path()), Some(3000.0));
        assert_eq!(cgroup_limit("4:cpu,memory:/old\n0::/jobs/7\n", root.path()), Some(2000.0));
        assert_eq!(cgroup_limit("3:cpu:/old\n0::/\n", root.path()), None);
    }

    #[test]
    fn a_refusal_names_the_largest_board_that_fits() {
        let room = Room { what: "disk", free: 1e6 };
        let need = |board: &Board| (board.length() as f64).powi(2);
        assert!(room.check(&Board::rectangle(4, 1000).unwrap(), need).is_ok());
        let message =
            room.check(&Board::rectangle(4, 3000).unwrap(), need).unwrap_err().to_string();
        assert!(
            ["9.0 MB", "1.0 MB", "4x1000 "].iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}
