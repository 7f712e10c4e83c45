const assert = require('node:assert/strict');
const { test } = require('node:test');
const { total } = require('../src/cart.js');

test('an empty cart costs nothing', () => {
  assert.equal(total([]), 0);
});

test('an item costs its price times its quantity', () => {
  assert.equal(total([{ price: 5, quantity: 3 }]), 15);
});
