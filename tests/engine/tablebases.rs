//! Faulty Syzygy folders. `.ci/checks/engine` tries real tables.

use std::fs;

use crate::session::Session;

#[test]
fn a_bad_table_is_named_once_and_the_rest_are_kept() {
    let (mut engine, folder) = (Session::start(), tempfile::tempdir().unwrap());
    // Every table is 16 bytes longer than a multiple of 64.
    for (name, bytes) in
        [("KBvK.rtbw", 79), ("KRvK.rtbw", 80), ("KRvKN.rtbz", 80), ("notes.txt", 1)]
    {
        fs::write(folder.path().join(name), vec![0; bytes]).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", folder.path().join("KNvK.rtbw")).unwrap();
    engine.send(format!("setoption name SyzygyPath value {}", folder.path().display()));
    let search = "position fen 8/8/8/3k4/8/8/8/K6R w\ngo depth 2";
    let first = engine.ask(search);
    assert!(
        first.mentions("KBvK.rtbw is passed over")
            && first.mentions("1 WDL and 1 DTZ, of up to 4 men")
    );
    assert!(cfg!(not(unix)) || first.mentions("KNvK.rtbw is passed over"));
    assert!(
        first.mentions("cannot probe KRvK.rtbw") && !first.mentions("notes.txt"),
        "{:?}",
        first.0
    );
    assert!(!engine.ask(search).mentions("info string"));
}
