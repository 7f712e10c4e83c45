/** The cost of a cart: each item's price times its quantity, added up. */
function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price + item.quantity;
  }
  return sum;
}

module.exports = { total };
