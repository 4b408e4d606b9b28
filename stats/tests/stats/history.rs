use plyometer_stats::Trinomial;
use plyometer_stats::plan::{FittedPrior, read_history};
use rand::Rng;

use crate::simulated_matches::Contest;
use crate::{assert_near, file_with, games, seeded, standard_normal};

fn read(text: &str) -> Result<Vec<Trinomial>, String> {
    read_history(file_with(text).path()).map(|read| read.rows).map_err(|error| error.to_string())
}

#[test]
fn a_normal_prior_is_recovered_from_under_the_noise() {
    let mut random = seeded(6);
    let mut test = || {
        let elo = -2.0 + 3.0 * standard_normal(&mut random);
        Contest::new(elo, 0.0).games(random.random_range(1000..8000), &mut random)
    };
    let fitted = FittedPrior::new(&(0..2000).map(|_| test()).collect::<Vec<_>>()).unwrap();
    println!("{fitted:?}");
    assert_near(fitted.prior().mean(), -2.0, 0.3);
    assert_near(fitted.prior().deviation(), 3.0, 0.3);
    assert!(fitted.measured_deviation > 4.0);
    assert!(fitted.deviation.contains(3.0) && fitted.mean.contains(-2.0));
    assert_eq!(fitted.skewed, None);
}

#[test]
fn a_skewed_prior_is_recovered() {
    let mut random = seeded(7);
    let mut test = || {
        let [u, v] = [(); 2].map(|()| standard_normal(&mut random));
        let elo = 2.0 + 12.0 * (-3.0 * u.abs() + v) / 10_f64.sqrt();
        Contest::new(elo, 0.0).games(5000, &mut random)
    };
    let fitted = FittedPrior::new(&(0..2000).map(|_| test()).collect::<Vec<_>>()).unwrap();
    println!("{fitted:?}");
    let (location, scale, skew) = fitted.skewed.unwrap().parameters();
    assert_near(location, 2.0, 1.0);
    assert_near(scale, 12.0, 1.0);
    assert_near(skew, -3.0, 1.2);
}

#[test]
fn whitewashes_and_identical_tests_still_fit() {
    let odd = [games(9, 0, 0), games(0, 9, 0), games(0, 0, 9), games(1, 0, 0), games(5, 5, 5)];
    assert_near(FittedPrior::new(&odd).unwrap().normal.mean(), 0.0, 150.0);
    assert!(FittedPrior::new(&[games(500, 500, 900); 9]).unwrap().prior().deviation() < 0.1);
    assert!(FittedPrior::new(&odd[..4]).is_err());
}

#[test]
fn spreadsheets_are_read_as_people_save_them() {
    for text in [
        "wins,losses,draws\n1200,1100,3000\n7,8,9",
        "\u{feff}My tests\r\n\r\nPatch;Draws;LOST;Won\r\na;3.000;1.100;1.200\r\n;;;\r\n;9;8;7\r\n",
        "W\tL\tD\tnote\n1 200\t1 100\t3 000\t5\" of rain\n# 1\t1\t1\n7.0\t8.0\t9.0\nTotal\t1\t1\t1",
        "note,wins,losses,draws\n\"two\n\"\"lines\"\"\",\"1,200\",1100,3000\nnote,wins,losses,draws\n#2,7,8,9,",
    ] {
        assert_eq!(read(text), Ok(vec![games(1200, 1100, 3000), games(7, 8, 9)]), "{text}");
    }
}

#[test]
fn doubtful_spreadsheets_are_refused_with_the_line() {
    for (text, cause) in [
        ("1,2,3\n", "no header with the columns wins, losses, draws"),
        ("wins,losses,draws\n\n1,200,1100,3000", "line 3: more cells"),
        ("wins,losses,draws\n1,2.5,3", "line 2: losses is \"2.5\""),
        ("wins,losses,draws\n1,2", "line 2: draws is \"\""),
        ("wins,losses,draws\n\"1,2,3\n4,5,6", "line 2: a quotation mark"),
        ("wins,wins,losses,draws\n1,2,3,4", "line 1: two columns"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}: {:?}", read(text));
    }
}
