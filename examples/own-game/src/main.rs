fn main() -> std::process::ExitCode {
    let catalog = starbalance::Catalog::default().with::<own_game::Lockpicking>();
    starbalance::cli::main_as("own-game", &catalog)
}
