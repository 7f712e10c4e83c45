// The ideas that providers' messages are made of, each with its usual wordings. They are matched against `wordsOf`.

/** Whole words or phrases, separated by `|` or a line break. A final `*` stands for any ending. */
export function anyOf(list: string): RegExp {
  const options = list.trim().split(/\s*[|\n]\s*/);
  const patterns = options.map((option) =>
    /^\w/.test(option) ? `\\b${option.replaceAll('*', '[a-z]{0,12}')}\\b` : option,
  );
  return new RegExp(patterns.join('|'));
}

export const TOO_MUCH = anyOf(`
  exceed* | over | above | beyond | past | surpass* | overflow* | overr[au]n* | outgr[oe]w* | full | no room | fit
  too long | too large | too big | too many | too much | too high | longer | larger | greater | bigger | more than
  reach* | hit | at most | maximum | max | limit* | shorten | reduce | range | less than | fewer | only | must be | <= | > ?\\d
  超 | 过长 | 太长 | 过大
`);

export const SPENT = anyOf(`
  exceed* | exhaust* | deplet* | insufficient | enough | too low | spent | used | consumed | reach* | hit | over | out of
  r[au]n out | runs out | no | none | zero | empty | negative | lack* | expired | ended | gone | maxed | met | overdrawn
`);

export const MONEY = anyOf(`
  credits? | balance | funds | budget | wallet | prepa* | spend* limits? | spend* caps? | billing limit | hard limit
`);

export const UNPAID = anyOf(`
  arrear* | overdue | unpaid | past due | good standing | delinquent | top up | recharge | payment required
  payment is required | add* credits | buy* credits | purchas* credits | more credits
`);

export const ALLOWANCE = anyOf(`
  quotas? | allowance | usage limits? | usage caps? | plan limits? | session limit | free tier | free usage | trial
  premium requests? | included usage | 额度 | 配额 | 限额
`);

export const LIMIT = anyOf(
  'limit* | quotas? | caps? | allow* | exceed* | too many | maximum | exhaust* | used up | 上限 | 限',
);

export const SHORT_WINDOW = anyOf(`
  per min* | per sec* | a minute | each minute | every minute | by minute | a second | each second | / ?min | / ?sec
  [rtq]p[ms] | [io]tpm | concurren* | simultaneous* | parallel requests | in flight | 并发 | 每分钟 | 每秒 | 分钟内
`);

export const LONG_WINDOW = anyOf(`
  per day | per week | per month | a day | a week | a month | each day | each month | by day | this month | this week
  for the day | for the month | today | tomorrow | daily | weekly | monthly | [rt]pd | 86400s | / ?day | / ?month
  每日 | 每天 | 今日 | 当日 | 每周 | 每月 | 本月
`);

export const THROTTLED = anyOf(`
  rate ?limit* | throttl* | too many requests | request rate | call rate | slow down | too quickly | too fast | too often
  too frequent* | resource exhausted | resource has been exhausted | limit requests | 频率 | 频繁 | 限流 | 速率 | 请求过多
`);

export const BUSY = anyOf(`
  overload* | high demand | heavy demand | high traffic | heavy traffic | heavy load | high load | peak load | capacity
  busy | queue exceeded | queue is full | 繁忙 | 过载 | 访问量过大
`);

export const WINDOW = anyOf(`
  context length | context window | context size | context limit | context overflow | maximum context | max context
  available context | model s context | n ctx | num ctx | max model len | model length | sequence length | max seq len | 上下文
`);

export const INPUT = anyOf('prompts? | inputs? | messages | conversation | history | context | 输入 | 提示词');

export const SIZE = anyOf('tokens? | length | size | long | longer | large | big | characters | 长');

export const KEY = anyOf(`
  api ?keys? | access key | secret key | subscription key | virtual key | the key | this key | your key | credentials?
  api token | access token | security token | bearer | auth token | oauth | session token | ide token | jwt
  authorization | 令牌 | 密钥
`);

export const REFUSED = anyOf(`
  invalid | incorrect | wrong | bad | not | no | missing | expired | revoked | disabled | deactivated | leaked | rejected
  malformed | unknown | unrecogni[sz]ed | blocked | suspended | deleted | required | 无效 | 错误 | 过期 | 不正确 | 非法
`);

export const ACCOUNT = anyOf('account | organi[sz]ation | org | project | workspace | team | consumer | 账[户号]');

export const SHUT = anyOf(
  'suspended | deactivated | disabled | banned | terminated | locked | restricted | 封禁 | 锁定 | 禁用',
);

export const PLACE = anyOf('country | countries | territory | location | your region');

export const MODEL = anyOf('models? | deployment | engine | 模型');

export const ABSENT = anyOf(`
  not found | not be found | not find | cannot find | cannot be found | not exist* | non ?existent | no such | unknown
  unrecogni[sz]ed | not recogni[sz]ed | not known | decommission* | deprecated | retired | discontinued | sunset | removed
  no longer | end of life | end of its life | not loaded | no models? | pull* | 不存在 | 下线
`);

export const BARRED = anyOf(`
  access | not allowed | not permitted | not authori[sz]ed | not enabled | not available | unavailable | not supported
  unsupported | not a valid | not valid | not served | not offered | gated | verified | disabled | 无权 | 不支持
`);

export const PARAMETER = anyOf(`
  temperature | top [pk] | max tokens | max completion tokens | max output tokens | max new tokens | maximum tokens
  output tokens | completion tokens | stream options | response format | tool choice | reasoning* | thinking | penalty
  parameters? | params | arguments? | fields? | propert* | schema | role | tool calls? | tool use ids? | tool result
  image* | signature
`);

export const HARMFUL = anyOf(`
  content filter* | content polic* | content management | content moderation | usage polic* | responsible ai | moderation
  safety | inappropriate | unsafe | harmful | sensitive | prohibited | high risk | guardrails? | offensive
`);

export const STOPPED = anyOf(`
  block* | filter* | flag* | reject* | refus* | violat* | trigger* | detect* | found | contain* | interven* | stopped | denied
`);
