fn main() -> std::process::ExitCode {
    octaforms_receiver::cli::main()
}
