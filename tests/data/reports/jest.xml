<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="1" errors="0" time="0.314">
  <testsuite name="ledger" errors="0" failures="1" skipped="1" timestamp="2027-01-02T13:21:40" time="0.229" tests="5">
    <testcase classname="ledger posts an entry" name="ledger posts an entry" time="0.001">
    </testcase>
    <testcase classname="ledger rejects a debt" name="ledger rejects a debt" time="0">
      <failure>Error: thrown: &quot;no&quot;
    at test (/ci/bank/src/ledger.test.js:4:3)
    at _dispatchDescribe (/ci/bank/node_modules/jest-circus/build/index.js:91:26)
    at describe (/ci/bank/node_modules/jest-circus/build/index.js:55:5)
    at Object.describe (/ci/bank/src/ledger.test.js:2:1)
    at Runtime._execModule (/ci/bank/node_modules/jest-runtime/build/index.js:1439:24)
    at Runtime._loadModule (/ci/bank/node_modules/jest-runtime/build/index.js:1022:12)
    at Runtime.requireModule (/ci/bank/node_modules/jest-runtime/build/index.js:882:12)
    at jestAdapter (/ci/bank/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapter.js:77:13)
    at runTestInternal (/ci/bank/node_modules/jest-runner/build/runTest.js:367:16)
    at runTest (/ci/bank/node_modules/jest-runner/build/runTest.js:444:34)</failure>
    </testcase>
    <testcase classname="ledger rounds" name="ledger rounds" time="0">
      <skipped/>
    </testcase>
    <testcase classname="ledger fees of 1" name="ledger fees of 1" time="0">
    </testcase>
    <testcase classname="ledger fees of 2" name="ledger fees of 2" time="0">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2027-01-02T13:21:40" time="0.042" tests="1">
    <testcase classname=" syncs" name=" syncs" time="0.001">
    </testcase>
  </testsuite>
</testsuites>