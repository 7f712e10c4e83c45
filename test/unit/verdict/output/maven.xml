<?xml version="1.0" encoding="UTF-8" ?>
<testsuite tests="3" failures="1" name="shop.SumTest" time="0.014" errors="0" skipped="1">
  <properties>
"/>
  </properties>
  <testcase classname="shop.SumTest" name="adds" time="0.014">
    <failure message="expected:&lt;5&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;5&gt; but was:&lt;-1&gt;
	at shop.SumTest.adds(SumTest.java:4)
</failure>
  </testcase>
  <testcase classname="shop.SumTest" name="zero" time="0"/>
  <testcase classname="shop.SumTest" name="later" time="0">
    <skipped/>
  </testcase>
</testsuite>
