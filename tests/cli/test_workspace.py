def test_initialized_project_runs_and_reports_dead_rules(cli, tmp_path):
    cli("init", "mine")
    rules = tmp_path / "mine/rules/g2.vrules"
    rules.write_text(rules.read_text("utf-8") + '\nmatch never: "xyz"', "utf-8")
    assert "bundled sample" in cli("run", rules)
    assert any("dead" in line and "never" in line for line in cli("hits", "--dead").splitlines()[1:])
    assert "already exists" in cli("init", "mine", status=2)
    assert "never" in rules.read_text("utf-8")
