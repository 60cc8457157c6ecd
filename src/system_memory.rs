//! What the system says of memory. Only Linux is asked.

use std::{fs, path::Path};

/// The number on the line of a `/proc` file that begins with `label`.
fn number(file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok())
}

/// The bytes that this process has in memory.
pub fn resident() -> Option<u64> {
    number("/proc/self/status", "VmRSS:").map(|kib| kib * 1_024)
}

/// The least of the machine's memory, the container's limit and the process's own.
pub fn limit() -> Option<u64> {
    let machine = number("/proc/meminfo", "MemTotal:").map(|kib| kib * 1_024);
    // These count address space, of which a process reserves far more than it uses.
    let own =
        ["Max address space", "Max data size"].map(|label| number("/proc/self/limits", label).map(|bytes| bytes / 2));
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    [machine, container_limit(Path::new("/sys/fs/cgroup"), &groups)].into_iter().chain(own).flatten().min()
}

/// The least limit on the process's control group or any above it, in either version's layout.
fn container_limit(root: &Path, groups: &str) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| match line.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, "", group] => Some(("", group, "memory.max")),
        [_, controllers, group] if controllers.contains("memory") => Some(("memory", group, "memory.limit_in_bytes")),
        _ => None,
    });
    let files = limits.flat_map(|(folder, group, file)| {
        Path::new(group.trim_start_matches('/')).ancestors().map(move |group| root.join(folder).join(group).join(file))
    });
    files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_containers_limit_may_be_set_on_any_group_above_it() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in
            [("pod/app/memory.max", "max"), ("pod/memory.max", "512\n"), ("memory/memory.limit_in_bytes", "256\n")]
        {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        let limits = ["0::/pod/app\n", "0::/other\n", "5:cpu:/\n4:memory:/docker/1f\n"]
            .map(|groups| container_limit(root.path(), groups));
        assert_eq!(limits, [Some(512), None, Some(256)]);
    }
}
