fn main() -> std::process::ExitCode {
    starbalance::cli::main(&starbalance::Catalog::shipped())
}
