//! Trains the engine's move policy: `policy OUTPUT GAMES...`.

use std::path::PathBuf;
use std::process::ExitCode;

use plyometer_files::Error;

fn main() -> ExitCode {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [output, games @ ..] = &paths[..] else { return refuse("usage: policy OUTPUT GAMES...") };
    if output.extension().is_none_or(|extension| extension != "policy") {
        return refuse("the output comes first, and its name ends in .policy");
    }
    let written = plyometer_train::policy::fit(games).and_then(|fitted| {
        std::fs::write(output, fitted.weights).map_err(|error| Error::new(output, error))?;
        Ok(fitted.loss)
    });
    match written {
        Ok(loss) => {
            println!("loss {loss:.4} nats a move");
            ExitCode::SUCCESS
        }
        Err(error) => refuse(&error.to_string()),
    }
}

fn refuse(reason: &str) -> ExitCode {
    eprintln!("error: {reason}");
    ExitCode::from(2)
}
