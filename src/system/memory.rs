//! What the system says of memory, in bytes.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

fn of_this_process<T>(read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    read(system.process(pid)?)
}

pub fn resident() -> Option<u64> {
    of_this_process(|process| Some(process.memory()))
}

/// The container's limit, or else the machine's memory.
pub fn limit() -> Option<u64> {
    let mut machine = System::new().ok()?;
    machine.refresh_memory();
    let container = of_this_process(Process::cgroup_limits).map(|limits| limits.total_memory);
    container.or(Some(machine.total_memory())).filter(|&bytes| bytes > 0)
}
