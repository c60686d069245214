<?xml version="1.0" encoding="utf-8" standalone="no"?>
<!-- Written by hand, in the shape that the NUnit 3 console runner gives. -->
<test-run id="0" testcasecount="4" result="Failed" start-time="2026-03-01 12:00:00Z" duration="0.4">
  <test-suite type="Assembly" name="Bank.dll" result="Failed" site="Child">
    <test-suite type="TestFixture" name="LedgerTests" fullname="Bank.LedgerTests" result="Failed" site="Child">
      <test-case name="Posts" fullname="Bank.LedgerTests.Posts" methodname="Posts" classname="Bank.LedgerTests" result="Passed"/>
      <test-case name="Rounds" fullname="Bank.LedgerTests.Rounds" methodname="Rounds" classname="Bank.LedgerTests" result="Skipped" label="Ignored"/>
      <test-suite type="ParameterizedMethod" name="Fees" fullname="Bank.LedgerTests.Fees" result="Failed" site="Child">
        <test-case name="Fees(1.5d)" fullname="Bank.LedgerTests.Fees(1.5d)" methodname="Fees" classname="Bank.LedgerTests" result="Passed"/>
        <test-case name="Fees(2)" fullname="Bank.LedgerTests.Fees(2)" methodname="Fees" classname="Bank.LedgerTests" result="Failed" label="Error">
          <failure><message><![CDATA[System.DivideByZeroException]]></message></failure>
        </test-case>
      </test-suite>
    </test-suite>
  </test-suite>
  <test-suite type="Assembly" name="Audit.dll" runstate="NotRunnable" result="Failed" label="Invalid"/>
</test-run>
