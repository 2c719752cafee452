/// The system's allocator hands large buffers back at once, and a stream of rows then spends a
/// fifth of its time on fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    starbalance::cli::main(&starbalance::Catalog::shipped())
}
