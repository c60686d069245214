<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by hand, in the shape that Maven Surefire gives. -->
<testsuite name="bank.LedgerTest" time="1,204.5" tests="1" failures="0">
  <testcase name="posts" classname="bank.LedgerTest"/>
  <testcase name="syncs" classname="bank.LedgerTest"><flakyFailure message="not yet"/></testcase>
  <testcase name="fees(int)[1]" classname="bank.LedgerTest"/>
  <testcase name="fees(int)[2]" classname="bank.LedgerTest"><skipped/></testcase>
  <testcase name="rejects()" classname="bank.LedgerTest$Closed"/>
</testsuite>
