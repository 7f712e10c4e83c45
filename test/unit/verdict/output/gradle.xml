<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.SumTest" tests="3" skipped="1" failures="1" errors="0" timestamp="2027-01-02T08:57:55.886Z" time="0.021">
  <properties/>
  <testcase name="adds" classname="shop.SumTest" time="0.013">
    <failure message="java.lang.AssertionError: expected:&lt;5&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;5&gt; but was:&lt;-1&gt;
	at shop.SumTest.adds(SumTest.java:4)
</failure>
  </testcase>
  <testcase name="zero" classname="shop.SumTest" time="0.0"/>
  <testcase name="later" classname="shop.SumTest" time="0.0">
    <skipped/>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
