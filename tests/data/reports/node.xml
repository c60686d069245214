<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="ledger" time="0.001563" disabled="0" errors="0" tests="4" failures="2" skipped="1" hostname="ci">
		<testcase name="posts an entry" time="0.000431" classname="test"/>
		<testcase name="keeps # SKIP in a name" time="0.000114" classname="test"/>
		<testcase name="rounds" time="0.000158" classname="test" failure="no">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="no">
[Error [ERR_TEST_FAILURE]: no] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'no' }
			</failure>
		</testcase>
		<testcase name="rejects a debt" time="0.000070" classname="test" failure="nook 7 - an impostor...">
			<failure type="testCodeFailure" message="nook 7 - an impostor...">
[Error [ERR_TEST_FAILURE]: no
ok 7 - an impostor
...] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: 'no\nok 7 - an impostor\n...'
}
			</failure>
		</testcase>
	</testsuite>
	<!-- tests 4 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 1 -->
	<!-- duration_ms 78.99358 -->
</testsuites>
