<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="2" errors="0" time="0.54">
    <testsuite name="src/broken.test.js" timestamp="2027-01-02T13:21:41.988Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="src/broken.test.js" name="src/broken.test.js" time="0">
            <failure message="broken">
Unknown Error: broken
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="src/ledger.test.js" timestamp="2027-01-02T13:21:41.994Z" hostname="ci" tests="5" failures="1" errors="0" skipped="1" time="0.002110982">
        <testcase classname="src/ledger.test.js" name="ledger &gt; posts an entry" time="0.000438425">
        </testcase>
        <testcase classname="src/ledger.test.js" name="ledger &gt; rejects a debt" time="0.000835136">
            <failure message="no">
Unknown Error: no
            </failure>
        </testcase>
        <testcase classname="src/ledger.test.js" name="ledger &gt; rounds" time="0">
            <skipped/>
        </testcase>
        <testcase classname="src/ledger.test.js" name="ledger &gt; fees &gt; of 1" time="0.000091267">
        </testcase>
        <testcase classname="src/ledger.test.js" name="ledger &gt; fees &gt; of 2" time="0.000090144">
        </testcase>
    </testsuite>
    <testsuite name="src/retry.test.js" timestamp="2027-01-02T13:21:41.996Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.001144769">
        <testcase classname="src/retry.test.js" name="syncs" time="0.000661648">
        </testcase>
    </testsuite>
</testsuites>
