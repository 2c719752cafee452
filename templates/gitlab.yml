# Checks the design's targets. Include this from .gitlab-ci.yml, and set the variables STARBALANCE_GIT
# (the address of starbalance's source) and STARBALANCE_REV (the commit that you want).
balance:
  image: rust:1.95
  cache:
    key: starbalance-$STARBALANCE_REV
    paths: [.starbalance/]
  script:
    - test -x .starbalance/bin/starbalance || cargo install starbalance --locked --root .starbalance --git "$STARBALANCE_GIT" --rev "$STARBALANCE_REV"
    - .starbalance/bin/starbalance check scenarios --rules rules.toml --out balance-report
  artifacts:
    when: always
    paths: [balance-report/]
    reports:
      junit: balance-report/junit.xml
