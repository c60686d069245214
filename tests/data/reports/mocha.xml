<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.001" tests="1" failures="0">
  <testsuite name="Root Suite" timestamp="2027-01-02T13:21:43" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="ledger" timestamp="2027-01-02T13:21:43" tests="0" file="/ci/bank/mocha.spec.js" time="0.000" failures="0">
  </testsuite>
  <testsuite name="fees" timestamp="2027-01-02T13:21:43" tests="1" file="/ci/bank/mocha.spec.js" time="0.001" failures="0">
    <testcase name="ledger fees are added" time="0.001" classname="are added">
    </testcase>
  </testsuite>
</testsuites>